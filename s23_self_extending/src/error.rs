//! Failures that the person must hear of, and the exit status of each.

use std::fmt;

use harness_llm::ErrorKind;

use crate::ui;

#[derive(Debug)]
pub enum Error {
    Usage(String),
    Model(harness_llm::Error),
    /// The harness cannot go on. The text gives the cause and the remedy.
    Fatal(String),
}

impl Error {
    pub fn is_overflow(&self) -> bool {
        matches!(self, Error::Model(error) if error.kind == ErrorKind::Overflow)
    }

    /// Tells the person, and returns the exit status.
    pub fn report(&self) -> u8 {
        ui::note(&format!("error: {self}"));
        match self {
            Error::Usage(_) => 2,
            Error::Model(error) => match error.kind {
                ErrorKind::Settings | ErrorKind::Authentication => 2,
                _ => 1,
            },
            Error::Fatal(_) => 1,
        }
    }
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

impl From<String> for Error {
    fn from(text: String) -> Error {
        Error::Fatal(text)
    }
}

/// Lets a tool use `?` on a write to the log. The log stays failed, so the run still stops.
impl From<Error> for String {
    fn from(error: Error) -> String {
        error.to_string()
    }
}
