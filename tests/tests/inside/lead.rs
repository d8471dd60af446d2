//! Starts the chapter's lead agent, as its `main` does.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use harness_llm::Scripted;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::cli::Options;
use crate::conversation::front_end::Approver;
use crate::conversation::front_end::plain::Plain;
use crate::start;

pub fn options(flags: &[&str], folder: &Path) -> Options {
    let words = flags.iter().chain(&["--no-checkpoints"]).map(OsString::from);
    let mut options = Options::parse(words.collect()).unwrap();
    options.user_folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("user");
    options.cwd = folder.into();
    options
}

pub fn client(model: &Scripted) -> Client {
    Client::new(Box::new(model.clone()))
}

pub fn asking(flags: &[&str], folder: &Path, model: &Scripted, approver: Approver) -> Agent {
    let front_end = Arc::new(Plain::default());
    let agent = start::agent(&options(flags, folder), client(model), approver, front_end).unwrap();
    // These write past the test runner's capture.
    for plugin in ["display", "handoff"] {
        agent.plugins().unload(plugin).unwrap();
    }
    agent
}

pub fn unattended(flags: &[&str], folder: &Path, model: &Scripted) -> Agent {
    asking(flags, folder, model, Box::new(|_, _| None))
}
