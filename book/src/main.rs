//! The program behind `scripts/book` and `scripts/view`. See `docs/book.md`.

mod anchors;
mod build;
mod chapter;
mod course;
mod demo;
mod download;
mod edition;
mod excerpt;
mod furniture;
mod glossary;
mod labels;
mod listing;
mod mdbook;
mod page;
mod recording;
mod site;
mod stepper;
mod view;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let outcome = match arguments.as_slice() {
        [command, root] if command.as_os_str() == "build" => build::run(root),
        [command, root, log, page] if command.as_os_str() == "view" => view::write(root, log, page),
        _ => Err("run this program through scripts/book or scripts/view".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Makes text safe between tags, and inside an attribute in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
