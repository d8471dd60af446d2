//! How a chapter is started: always with a cleared environment, so it can reach no real model.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTTIN, SIGTTOU};

use crate::calls::together;
use crate::window::Window;
use crate::{Live, Outcome, Protocol, Reply, Scene};

pub struct Launch<'a> {
    scene: &'a Scene,
    /// The program, then its arguments.
    words: Vec<OsString>,
    variables: BTreeMap<String, OsString>,
    input: Vec<u8>,
}

impl<'a> Launch<'a> {
    pub(crate) fn new(scene: &'a Scene, program: PathBuf) -> Launch<'a> {
        let top = scene.workspace.parent().unwrap();
        Launch { scene, words: vec![program.into()], variables: BTreeMap::new(), input: Vec::new() }
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("HOME", top.join("home"))
            .env("TMPDIR", top.join("tmp"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("LLM_BASE_URL", scene.model.url())
            .env("LLM_MODEL", "test-model")
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.words.extend(args.iter().map(OsString::from));
        self
    }

    /// Asks nothing: `--yolo` from s02, which brings tools.
    pub fn yolo(mut self) -> Self {
        if self.scene.chapter.number >= 2 {
            self.words.insert(1, "--yolo".into());
        }
        self
    }

    /// From s31, old results would be cleared before any summary is made.
    pub fn summarising(self) -> Self {
        if self.scene.chapter.number >= 31 { self.args(&["--clearing", "never"]) } else { self }
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Accepts what the folder brings: `--trust` from s24, and no flag before it.
    pub fn trusting(self) -> Self {
        if self.scene.chapter.number >= 24 { self.args(&["--trust"]) } else { self }
    }

    pub fn protocol(self, protocol: Protocol) -> Self {
        self.env("LLM_PROVIDER", protocol.setting())
    }

    /// Even from s25, a terminal gets no line editor.
    pub fn plain(self) -> Self {
        self.env("TERM", "dumb")
    }

    /// Leaves the choice of a model to `.env`, or else to the stand-in.
    pub fn without_model(mut self) -> Self {
        self.variables.retain(|name, _| !name.starts_with("LLM_"));
        self
    }

    /// Starts the chapter from a bash script, in which it is `"$@"`: `ulimit -f 1; exec "$@"`.
    /// Call this after `yolo`.
    pub fn within(mut self, script: &str) -> Self {
        self.words.splice(0..0, ["bash", "-c", script, "bash"].map(OsString::from));
        self
    }

    /// Standard output is a pipe whose only reader has gone before the chapter starts.
    pub fn unread(self) -> Self {
        self.within(r#"mkfifo ../pipe; exec 3<>../pipe >../pipe 3<&-; exec "$@""#)
    }

    /// Pipes standard output to a bash script, which lets go of it with `exec <&-`. The pipe has
    /// a name: after `a | b`, the shell itself holds the reading end for a moment.
    pub fn read_by(self, reader: &str) -> Self {
        self.within(&format!(r#"mkfifo ../pipe; {{ {reader}; }} <../pipe & exec "$@" >../pipe"#))
    }

    /// What `run` pipes in.
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Runs to the end.
    #[track_caller]
    pub fn run(self) -> Outcome {
        // A pipe beside a task would get a warning.
        let mut live =
            self.spawn_on(if self.input.is_empty() { Stdio::null() } else { Stdio::piped() });
        live.send(&self.input);
        live.finish()
    }

    /// Runs one turn in which the model makes these calls, and gives the results that it is sent.
    #[track_caller]
    pub fn results(self, calls: impl IntoIterator<Item = Reply>) -> Vec<String> {
        let scene = self.scene;
        scene.script_calls(calls);
        self.args(&["go"]).run().success();
        scene.model.last_request().results()
    }

    /// Has the model make all these calls at once, and asserts that each result holds its text.
    #[track_caller]
    pub fn expect<'t>(self, cases: impl IntoIterator<Item = (Reply, &'t str)>) {
        let (calls, texts): (Vec<Reply>, Vec<&str>) = cases.into_iter().unzip();
        let results = self.results([together(calls)]);
        // A resumed session sends its old results first.
        let latest = &results[results.len() - texts.len()..];
        for (number, (result, text)) in (1..).zip(latest.iter().zip(texts)) {
            assert!(result.contains(text), "result {number} lacks {text:?}:\n{result}");
        }
    }

    /// Starts on pipes, with standard input left open.
    pub fn spawn(&self) -> Live {
        self.spawn_on(Stdio::piped())
    }

    fn spawn_on(&self, input: Stdio) -> Live {
        restore_signals();
        let child = Command::new(&self.words[0])
            .args(&self.words[1..])
            .env_clear()
            .envs(&self.variables)
            .current_dir(&self.scene.workspace)
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        Live::on_pipes(child.unwrap())
    }

    /// Starts on a pseudo-terminal, which is its controlling terminal and takes all its output.
    pub fn terminal(&self) -> Live {
        restore_signals();
        let (terminal, device) = pty_process::blocking::open().unwrap();
        let window = Window::new(terminal.into());
        let child = pty_process::blocking::Command::new(&self.words[0])
            .args(&self.words[1..])
            .env_clear()
            .env("TERM", "xterm")
            .envs(&self.variables)
            .current_dir(&self.scene.workspace)
            .spawn(device);
        Live::on_terminal(child.unwrap(), window)
    }
}

/// `nohup`, `&` and `tmux` start the tests with some of these ignored, and a chapter would inherit
/// that. A handler is not inherited, so each gets one that does what the signal does by default.
fn restore_signals() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTTIN, SIGTTOU] {
            let always = Arc::new(AtomicBool::new(true));
            signal_hook::flag::register_conditional_default(signal, always).unwrap();
        }
    });
}
