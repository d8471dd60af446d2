//! One run of a program against a model that answers at once, and reads nothing that it is sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{median, ms};

/// It prints 1 KB. The comment makes each call differ, so that no chapter takes the model for stuck.
pub fn command(step: usize) -> String {
    format!("cat kilobyte.txt # {step}")
}

/// Keeps the chapters away from the real one.
pub fn home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("benchmark-home")
}

pub struct Run {
    pub folder: TempDir,
    /// For each request but a summariser's: when it had arrived, in ms from the start, and its size.
    pub arrivals: Vec<(f64, usize)>,
    pub peak_mb: f64,
    pub summaries: usize,
}

impl Run {
    pub fn chapter(
        binary: &Path,
        flags: &[&str],
        steps: usize,
        command: fn(usize) -> String,
    ) -> Run {
        Run::calling(binary, flags, steps, |step| bash(command(step)))
    }

    /// A chapter whose model makes this call at each step.
    pub fn calling(
        binary: &Path,
        flags: &[&str],
        steps: usize,
        call: impl Fn(usize) -> Value,
    ) -> Run {
        Run::serve(steps, call, |address, _| {
            let mut chapter = Command::new(binary);
            chapter.env_clear().env("LLM_BASE_URL", format!("http://{address}/v1"));
            chapter.env("LLM_MODEL", "instant").env("HOME", home());
            chapter.args(flags).args(["--yolo", "--max-steps", "100000", "Go."]);
            chapter
        })
    }

    /// The floor for the same requests.
    pub fn floor(&self) -> Run {
        Run::serve(
            self.arrivals.len() - 1,
            |step| bash(command(step)),
            |address, folder| {
                let sizes: String =
                    self.arrivals.iter().map(|(_, size)| format!("{size}\n")).collect();
                fs::write(folder.join("sizes"), sizes).unwrap();
                let mut floor = Command::new(env::current_exe().unwrap());
                floor.env_clear().args(["--floor-steps", address, "sizes"]);
                floor
            },
        )
    }

    fn serve(
        steps: usize,
        call: impl Fn(usize) -> Value,
        program: impl Fn(&str, &Path) -> Command,
    ) -> Run {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("kilobyte.txt"), format!("{:63}\n", "a line").repeat(16))
            .unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut program = program(&listener.local_addr().unwrap().to_string(), folder.path());
        program.env("PATH", "/usr/bin:/bin").current_dir(&folder);
        program.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut run = Run { folder, arrivals: Vec::new(), peak_mb: 0.0, summaries: 0 };
        let started = Instant::now();
        let mut child = program.spawn().unwrap();
        let (mut socket, _) = listener.accept().unwrap();
        socket.set_nodelay(true).unwrap();
        let (mut requests, mut body) = (BufReader::new(socket.try_clone().unwrap()), Vec::new());
        while run.arrivals.len() <= steps {
            read_http(&mut requests, &mut body).expect("the program hung up early");
            if String::from_utf8_lossy(&body[..body.len().min(300)]).contains("You summarise") {
                run.summaries += 1;
                reply(&mut socket, None);
                continue;
            }
            run.arrivals.push((ms(started.elapsed()), body.len()));
            let step = run.arrivals.len();
            if step > steps {
                run.peak_mb = peak_mb(child.id());
            }
            reply(&mut socket, (step <= steps).then(|| (step, call(step))));
        }
        assert!(child.wait().unwrap().success());
        run
    }

    pub fn first_request(&self) -> f64 {
        self.arrivals[0].0
    }

    /// The median time from one request to the next, over the 50 steps up to `step`.
    pub fn step_at(&self, step: usize) -> f64 {
        median(self.arrivals[step - 50..=step].windows(2).map(|pair| pair[1].0 - pair[0].0))
    }

    /// A mean, so that the compactions among these steps count.
    pub fn mean_step(&self, steps: Range<usize>) -> f64 {
        (self.arrivals[steps.end].0 - self.arrivals[steps.start].0) / steps.len() as f64
    }
}

/// Reads a request or a response that has a `content-length`.
pub fn read_http(reader: &mut BufReader<TcpStream>, body: &mut Vec<u8>) -> Option<()> {
    let mut length = None;
    for line in reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(number) = line.to_lowercase().strip_prefix("content-length:") {
            length = number.trim().parse().ok();
        }
    }
    body.resize(length?, 0);
    reader.read_exact(body).ok()
}

pub fn function(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments.to_string() })
}

fn bash(command: String) -> Value {
    function("bash", json!({ "command": command }))
}

fn reply(socket: &mut TcpStream, call: Option<(usize, Value)>) {
    let (delta, finish) = match call {
        None => (json!({ "content": "Done." }), "stop"),
        Some((step, function)) => {
            let call = json!({ "index": 0, "id": format!("call_{step}"), "function": function });
            (json!({ "tool_calls": [call] }), "tool_calls")
        }
    };
    let chunk = json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }] });
    let body = format!("data: {chunk}\n\ndata: [DONE]\n\n");
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream";
    let response = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    socket.write_all(response.as_bytes()).unwrap();
}

/// The most memory that the process has held. Only Linux tells.
fn peak_mb(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok());
    kilobytes.unwrap_or(f64::NAN) * 1024.0 / 1e6
}
