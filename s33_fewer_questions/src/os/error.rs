//! Every failure reaches the person as one line, and ends in the right exit status.

use std::fmt;
use std::process::ExitCode;

use harness_llm::ErrorKind;
use serde::Serialize;

use crate::os::ui;

#[derive(Debug)]
pub enum Error {
    Usage(String),
    Model(harness_llm::Error),
    /// The program cannot go on. The text gives the cause and the remedy.
    Fatal(String),
}

/// What a script that runs this program is told.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    StoppedShort = 3,
    Cancelled = 130,
}

impl Error {
    pub fn is_overflow(&self) -> bool {
        matches!(self, Error::Model(error) if error.kind == ErrorKind::Overflow)
    }

    fn report(&self) -> Status {
        ui::note(&format!("error: {self}"));
        if matches!(self, Error::Model(error) if error.is_refusal()) {
            ui::warn("what the server refused will not be sent again");
        }
        self.status()
    }

    pub fn status(&self) -> Status {
        match self {
            Error::Usage(_) => Status::WrongUsage,
            Error::Model(error) => match error.kind {
                ErrorKind::Settings | ErrorKind::Authentication => Status::WrongUsage,
                _ => Status::Failed,
            },
            Error::Fatal(_) => Status::Failed,
        }
    }
}

/// Whether the server would not answer because of what it was sent.
pub fn is_refusal<T>(outcome: &Result<T, Error>) -> bool {
    matches!(outcome, Err(Error::Model(error)) if error.is_refusal())
}

/// Tells the person of a failure that the program can outlive, and passes on one that it cannot.
pub fn report_unless_fatal<T>(outcome: Result<T, Error>) -> Result<(), Error> {
    match outcome {
        Ok(_) => {}
        Err(Error::Fatal(text)) => return Err(Error::Fatal(text)),
        Err(error) => {
            error.report();
        }
    }
    Ok(())
}

pub fn exit_code(outcome: Result<Status, Error>) -> ExitCode {
    let status = outcome.unwrap_or_else(|error| error.report());
    let status = if ui::has_lost_output() { Status::Failed } else { status };
    ExitCode::from(status as u8)
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Usage(text) => write!(formatter, "{text}; see --help"),
            Error::Model(error) => error.fmt(formatter),
            Error::Fatal(text) => text.fmt(formatter),
        }
    }
}

impl From<harness_llm::Error> for Error {
    fn from(error: harness_llm::Error) -> Error {
        Error::Model(error)
    }
}

impl From<pico_args::Error> for Error {
    fn from(error: pico_args::Error) -> Error {
        Error::Usage(error.to_string())
    }
}

/// Lets a tool, whose failure is a text, use `?` on the log.
impl From<Error> for String {
    fn from(error: Error) -> String {
        error.to_string()
    }
}
