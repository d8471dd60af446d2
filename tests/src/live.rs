//! A running chapter, and what is left when it ends.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;
use std::{fmt, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::watched::{DEADLINE, Watched};
use crate::window::Window;

const STDOUT: usize = 0;
const STDERR: usize = 1;

#[derive(Default)]
struct Progress {
    output: [Vec<u8>; 2],
    open_streams: usize,
    status: Option<ExitStatus>,
}

/// Dropping it kills the process, so a failed test leaves nothing running.
pub struct Live {
    pid: Pid,
    input: Option<Sender<Vec<u8>>>,
    window: Option<Window>,
    progress: Arc<Watched<Progress>>,
    /// How much of each stream the waits have gone past.
    seen: [usize; 2],
}

impl Live {
    pub(crate) fn on_pipes(mut child: Child) -> Live {
        let input = match child.stdin.take() {
            Some(pipe) => pipe.into(),
            None => File::create("/dev/null").unwrap().into(),
        };
        let outputs =
            vec![child.stdout.take().unwrap().into(), child.stderr.take().unwrap().into()];
        Live::new(child, input, outputs, None)
    }

    pub(crate) fn on_terminal(child: Child, window: Window) -> Live {
        Live::new(child, window.handle(), vec![window.handle()], Some(window))
    }

    fn new(
        mut child: Child,
        input: OwnedFd,
        outputs: Vec<OwnedFd>,
        window: Option<Window>,
    ) -> Live {
        let pid = Pid::from_child(&child);
        let progress = Arc::new(Watched::<Progress>::default());
        progress.update(|progress| progress.open_streams = outputs.len());
        for (stream, output) in outputs.into_iter().enumerate() {
            let progress = progress.clone();
            thread::spawn(move || collect(output.into(), stream, &progress));
        }
        // On a thread, so that a child which does not read cannot block the test.
        let (sender, pieces) = mpsc::channel::<Vec<u8>>();
        let mut input = File::from(input);
        thread::spawn(move || pieces.iter().try_for_each(|piece| input.write_all(&piece)));
        let shared = progress.clone();
        thread::spawn(move || {
            let status = child.wait().unwrap();
            shared.update(|progress| progress.status = Some(status));
        });
        Live { pid, input: Some(sender), window, progress, seen: [0, 0] }
    }

    pub fn pid(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

    /// Sends these bytes in one write, as a paste does.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        // A child that has stopped reading shows in its outcome.
        let _ = self.input.as_ref().unwrap().send(bytes.as_ref().into());
    }

    pub fn type_line(&mut self, line: &str) {
        self.send(format!("{line}\n"));
    }

    pub fn paste(&mut self, text: &str) {
        let keys = self.window().pasted(text);
        self.send(keys);
    }

    /// A paste and then Enter, with no time between them.
    pub fn enter_paste(&mut self, text: &str) {
        let keys = self.window().pasted(text);
        self.send(keys + "\r");
    }

    /// The terminal, with all that has been written to it so far.
    pub fn window(&mut self) -> &mut Window {
        let window = self.window.as_mut().expect("it was not started on a terminal");
        window.catch_up(&self.progress.get().output[STDOUT]);
        window
    }

    /// Waits until the window shows `text`, in which `|` may stand for the cursor. Gives all that it shows.
    #[track_caller]
    pub fn wait_to_see(&mut self, text: &str) -> String {
        let started = Instant::now();
        loop {
            let window = self.window();
            let (shown, taken) = (window.text(), window.bytes_taken());
            if shown.contains(text) || window.text_with_cursor().contains(text) {
                return shown;
            }
            let has_more = |progress: &Progress| progress.output[STDOUT].len() > taken;
            self.progress.wait_until(|progress| has_more(progress) || progress.open_streams == 0);
            assert!(has_more(&self.progress.get()), "{text:?} was never seen in\n{shown}");
            // A status line that ticks would keep this loop going for ever.
            assert!(started.elapsed() < DEADLINE, "{text:?} was never seen in\n{shown}");
        }
    }

    /// On a terminal, the key; on pipes, its signal.
    pub fn ctrl_c(&mut self) {
        if self.window.is_some() { self.send("\x03") } else { self.signal(Signal::INT) }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid, signal).unwrap();
    }

    /// Waits for `text` on standard output or the terminal, after what the last wait found.
    /// Gives the output from there to the end of `text`. A terminal also echoes what is typed.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        self.wait_on(STDOUT, text)
    }

    #[track_caller]
    pub fn wait_for_stderr(&mut self, text: &str) -> String {
        self.wait_on(STDERR, text)
    }

    #[track_caller]
    fn wait_on(&mut self, stream: usize, text: &str) -> String {
        let start = self.seen[stream];
        let find = |progress: &Progress| {
            let mut windows = progress.output[stream][start..].windows(text.len());
            windows.position(|window| window == text.as_bytes())
        };
        self.progress.wait_until(|progress| find(progress).is_some() || progress.open_streams == 0);
        let found = find(&self.progress.get());
        let Some(offset) = found else { panic!("{text:?} never came\n{}", self.so_far()) };
        self.seen[stream] = start + offset + text.len();
        String::from_utf8_lossy(&self.progress.get().output[stream][start..self.seen[stream]])
            .into()
    }

    /// Ends the input (Ctrl-D on a terminal) and waits for the exit.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        if self.window.is_some() {
            self.send("\x04");
        } else {
            self.input = None;
        }
        self.wait()
    }

    /// Waits for the exit, with the input still open.
    #[track_caller]
    pub fn wait(self) -> Outcome {
        self.wait_for_exit()
    }

    /// The same, for a test that then looks at the window.
    #[track_caller]
    pub fn wait_for_exit(&self) -> Outcome {
        let over = |progress: &Progress| progress.status.is_some() && progress.open_streams == 0;
        assert!(self.progress.wait_until(over), "it never ended\n{}", self.so_far());
        self.so_far()
    }

    pub fn so_far(&self) -> Outcome {
        let progress = self.progress.get();
        let text = |stream: usize| String::from_utf8_lossy(&progress.output[stream]).into();
        let code = progress.status.and_then(|status| status.code());
        Outcome { stdout: text(STDOUT), stderr: text(STDERR), code }
    }
}

fn collect(mut output: File, stream: usize, progress: &Watched<Progress>) {
    let mut buffer = [0; 16 * 1024];
    while let Ok(count @ 1..) = output.read(&mut buffer) {
        progress.update(|progress| progress.output[stream].extend_from_slice(&buffer[..count]));
    }
    progress.update(|progress| progress.open_streams -= 1);
}

impl Drop for Live {
    fn drop(&mut self) {
        if self.progress.get().status.is_none() {
            let _ = kill_process(self.pid, Signal::KILL);
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// On a terminal, everything that it showed.
    pub stdout: String,
    pub stderr: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
}

impl Outcome {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Outcome {
        assert!(self.code == Some(code), "expected exit status {code}\n{self}");
        self
    }

    #[track_caller]
    pub fn success(self) -> Outcome {
        self.exits(0)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "status: {:?}\nstdout:\n{}\nstderr:\n{}", self.code, self.stdout, self.stderr)
    }
}
