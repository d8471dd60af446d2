//! Failures, sorted by what a caller can do about them.

use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    Settings,
    Authentication,
    RateLimit,
    /// The conversation does not fit in the model's context window.
    Overflow,
    /// The reply broke off, or never came.
    CutStream,
    Server,
    Cancelled,
}

/// Displays as one line: what went wrong, then what to do.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    pub remedy: String,
    /// Whether the same request could succeed later.
    pub(crate) transient: bool,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) refused: bool,
    pub(crate) unexplained: bool,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>, remedy: impl Into<String>) -> Error {
        let (cause, remedy) = (cause.into(), remedy.into());
        Error {
            kind,
            cause,
            remedy,
            transient: false,
            retry_after: None,
            refused: false,
            unexplained: false,
        }
    }

    /// Whether the provider declined because of what the conversation says. It will go on
    /// declining while that is sent.
    pub fn is_refusal(&self) -> bool {
        self.refused
    }

    /// Whether the server faulted the request in words that we do not know. It may have been too long.
    pub fn is_unexplained(&self) -> bool {
        self.unexplained
    }

    pub(crate) fn refusal(cause: String) -> Error {
        let remedy = "word the request differently, or start a new conversation";
        Error { refused: true, ..Error::new(ErrorKind::Server, cause, remedy) }
    }

    pub(crate) fn settings(cause: impl Into<String>, remedy: impl Into<String>) -> Error {
        Error::new(ErrorKind::Settings, cause, remedy)
    }

    pub(crate) fn cut(cause: impl Into<String>) -> Error {
        let remedy = "check the connection and try again";
        Error { transient: true, ..Error::new(ErrorKind::CutStream, cause, remedy) }
    }

    pub(crate) fn server(cause: impl Into<String>) -> Error {
        Error { transient: true, ..Error::new(ErrorKind::Server, cause, "try again later") }
    }

    pub(crate) fn cancelled() -> Error {
        Error::new(ErrorKind::Cancelled, "the request was cancelled", "send it again to go on")
    }
}

/// A server's text, made short and safe to print.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::new();
    // Whole words only: half of a key that the server echoed could not be recognised and hidden.
    for word in words.filter(|word| !word.is_empty()) {
        if line.len() + word.len() > 600 {
            // A key is ASCII, so a language without spaces can be cut at any other character.
            let fits = &word[..word.floor_char_boundary(600usize.saturating_sub(line.len()))];
            return line + fits.trim_end_matches(|c: char| c.is_ascii()) + "...";
        }
        line = line + word + " ";
    }
    line.trim_end().to_string()
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; {}", self.cause.trim_end_matches('.'), self.remedy)
    }
}

impl std::error::Error for Error {}
