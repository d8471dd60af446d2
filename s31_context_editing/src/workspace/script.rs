//! Runs a line of shell so that it never waits for a keyboard, an editor or a pager.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use harness_llm::Cancel;

use crate::os::capture::SharedCapture;
use crate::os::process::{self, Exit};

/// A line of shell, and the conditions that it runs under.
pub struct Script {
    pub text: String,
    /// What it reads on standard input.
    pub input: Option<String>,
    /// Takes its errors, which otherwise go with its output.
    pub errors: Option<SharedCapture>,
    /// Added to its environment.
    pub variables: Vec<(&'static str, OsString)>,
    pub folder: PathBuf,
    pub timeout: Duration,
    pub cancel: Cancel,
    /// The environment variables that it must not see.
    pub hidden: Vec<OsString>,
}

impl Script {
    /// `bash` is a command that starts that shell.
    pub fn run(self, mut bash: Command, sink: &mut dyn Write) -> Result<Exit, String> {
        // With these signals ignored, a program that asks the terminal for a password fails at once.
        bash.arg("-c").arg(format!("trap '' TTIN TTOU; {}", self.text));
        bash.current_dir(&self.folder).stdin(Stdio::null());
        if let Some(input) = self.input {
            let (reader, mut writer) = io::pipe().map_err(|error| error.to_string())?;
            // On a thread, since a command need not read it all.
            thread::spawn(move || writer.write_all(input.as_bytes()));
            bash.stdin(reader);
        }
        bash.envs([("GIT_EDITOR", "true"), ("GIT_TERMINAL_PROMPT", "0"), ("PAGER", "cat")]);
        bash.envs(self.variables);
        for name in &self.hidden {
            bash.env_remove(name);
        }
        let program = bash.get_program().display().to_string();
        let outcome = match self.errors {
            None => process::run(bash, self.timeout, &self.cancel, sink),
            Some(mut errors) => process::run_apart(bash, self.timeout, &self.cancel, sink)
                .and_then(|(exit, text)| errors.write_all(text.as_bytes()).map(|()| exit)),
        };
        outcome.map_err(|error| explain(&program, &self.folder, error))
    }
}

fn explain(program: &str, folder: &Path, error: io::Error) -> String {
    if !folder.is_dir() {
        return format!("Not run: the workspace {} is gone. Tell the user.", folder.display());
    }
    if error.kind() == io::ErrorKind::ArgumentListTooLong {
        return "Not run: the command is too long (Linux allows 128 KiB). Split it into several."
            .into();
    }
    format!("`{program}` could not be started in the workspace: {error}")
}
