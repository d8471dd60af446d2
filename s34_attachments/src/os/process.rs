//! Runs a program so that it can neither hang this one nor outlive it.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use harness_llm::Cancel;

/// How long a child left in the background may go on writing, once the program has exited.
const LINGER: Duration = Duration::from_millis(300);
/// How long to wait for the last bytes, once the group has been killed.
const DRAIN: Duration = Duration::from_millis(100);
const MAX_ERROR_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    Cancelled,
}

enum News {
    Output(Vec<u8>),
    Exited(ExitStatus),
}

/// Copies the program's output and errors to `sink`, in the order they were written.
pub fn run(
    mut command: Command,
    timeout: Duration,
    cancel: &Cancel,
    sink: &mut dyn Write,
) -> io::Result<Exit> {
    let (output, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    watch(command, output, timeout, cancel, sink)
}

/// Copies only the program's output to `sink`, and returns the start of its errors.
pub fn run_apart(
    mut command: Command,
    timeout: Duration,
    cancel: &Cancel,
    sink: &mut dyn Write,
) -> io::Result<(Exit, String)> {
    let (output, output_writer) = io::pipe()?;
    let (mut errors, errors_writer) = io::pipe()?;
    command.stdout(output_writer).stderr(errors_writer);
    let (sender, collected) = mpsc::channel();
    thread::spawn(move || {
        let mut start = Vec::new();
        let _ = errors.by_ref().take(MAX_ERROR_BYTES).read_to_end(&mut start);
        let _ = io::copy(&mut errors, &mut io::sink());
        sender.send(start)
    });
    let exit = watch(command, output, timeout, cancel, sink)?;
    let errors = collected.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
    Ok((exit, String::from_utf8_lossy(&errors).trim_end().into()))
}

fn watch(
    mut command: Command,
    output: io::PipeReader,
    timeout: Duration,
    cancel: &Cancel,
    sink: &mut dyn Write,
) -> io::Result<Exit> {
    let (group, lifeline) = start_group()?;
    command.process_group(group);
    let news = spawn(command, output)?;
    let mut exit = Exit::TimedOut;
    let mut deadline = Instant::now() + timeout;
    while let Some(news) = cancel.recv(&news, Some(deadline)) {
        match news {
            News::Output(bytes) => sink.write_all(&bytes)?,
            News::Exited(status) => {
                exit = status.signal().map_or(Exit::Code(status.code().unwrap_or(1)), Exit::Signal);
                deadline = Instant::now() + LINGER;
            }
        }
    }
    if exit == Exit::TimedOut && cancel.is_cancelled() {
        exit = Exit::Cancelled;
    }
    if !matches!(exit, Exit::Code(_) | Exit::Signal(_)) {
        // The program may have stopped its whole group, and the watchdog with it.
        kill_group(group);
    }
    drop(lifeline);
    // Not until the pipe closes: a process that left the group may hold it for ever.
    let deadline = Instant::now() + DRAIN;
    while let Some(last) = receive(&news, deadline) {
        match last {
            News::Output(bytes) => sink.write_all(&bytes)?,
            // It may have ended by itself after all, while this program was suspended.
            News::Exited(status) => exit = status.code().map_or(exit, Exit::Code),
        }
    }
    Ok(exit)
}

/// Starts a process group with a watchdog in it, which kills the group when its
/// input closes. That happens when we drop the pipe, and also when we are killed.
pub fn start_group() -> io::Result<(i32, Option<ChildStdin>)> {
    // A program such as `bash -i` stops its group with TTIN or TTOU until it gets
    // the terminal. It never will, so the watchdog kills it.
    let script = "trap '' HUP INT QUIT TERM TSTP USR1 USR2; trap 'kill -KILL 0' TTIN TTOU; read _; kill -KILL 0";
    let mut watchdog = Command::new("/bin/sh")
        .args(["-c", script])
        .env_clear()
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let (group, lifeline) = (watchdog.id() as i32, watchdog.stdin.take());
    thread::spawn(move || {
        // Its own signal is 9. If the program ended it with another, nothing guards the group.
        if watchdog.wait().is_ok_and(|status| status.signal() != Some(9)) {
            kill_group(group);
        }
    });
    Ok((group, lifeline))
}

fn kill_group(group: i32) {
    let _ =
        Command::new("/bin/sh").args(["-c", &format!("kill -KILL -{group}")]).env_clear().output();
}

/// The channel closes when the program has exited and its output has ended.
fn spawn(mut command: Command, mut reader: io::PipeReader) -> io::Result<Receiver<News>> {
    let mut child = command.spawn()?;
    let (output, news) = mpsc::sync_channel(4);
    let exit = output.clone();
    thread::spawn(move || child.wait().map(|status| exit.send(News::Exited(status))));
    thread::spawn(move || {
        let mut buffer = [0; 32 * 1024];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            if output.send(News::Output(buffer[..count].to_vec())).is_err() {
                break;
            }
        }
    });
    Ok(news)
}

fn receive(news: &Receiver<News>, deadline: Instant) -> Option<News> {
    news.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Exit::Code(code) => write!(formatter, "exit code {code}"),
            Exit::Signal(signal) => write!(formatter, "killed by signal {signal}"),
            Exit::TimedOut => write!(formatter, "timed out and was killed"),
            Exit::Cancelled => write!(formatter, "cancelled and killed"),
        }
    }
}
