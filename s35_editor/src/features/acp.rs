//! `--acp`: an editor drives the agent by the Agent Client Protocol, which is JSON-RPC on standard
//! input and output. This thread only reads, so it can take an answer or a cancel in the middle of a
//! turn. Each session runs the usual conversation on a thread of its own.

pub mod editor;
pub mod prompt;
pub mod question;
pub mod server;
pub mod session;
pub mod updates;
pub mod wire;

use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use crate::features::acp::server::Server;
use crate::features::acp::session::StartAgent;
use crate::features::acp::wire::Wire;
use crate::flags::{Flag, TASK};
use crate::os::ui;
use crate::plugin::feature::Feature;

pub const FEATURE: Feature = Feature::new().with_flags(FLAGS);

const FLAGS: &[Flag] = &[Flag::new("--acp", "serve an editor, by the Agent Client Protocol")
    .not_with(&[
        TASK,
        "--demo",
        "--cwd",
        "--transcript",
        "--resume",
        "--continue",
        "--fork",
        "--replay",
        "--sessions",
        "--show-prompt",
        "--context-report",
        "--show-settings",
        "--json",
        "--quiet",
        "--eval",
    ])];

/// Returns when the editor has closed our input, and every session has stopped.
pub fn serve(user_folder: &Path, start_agent: &StartAgent) {
    let wire = Arc::new(Wire::new(Box::new(ui::data)));
    serve_lines(&wire, &mut || wire::read_line(&mut io::stdin().lock()), user_folder, start_agent);
}

/// The same, with any source of lines.
pub fn serve_lines(
    wire: &Arc<Wire>,
    next_line: &mut dyn FnMut() -> Option<Vec<u8>>,
    user_folder: &Path,
    start_agent: &StartAgent,
) {
    thread::scope(|threads| {
        let mut server = Server::new(wire, user_folder, start_agent, threads);
        while let Some(line) = next_line() {
            if let Some(request) = wire.receive(&line) {
                server.handle(&request);
            }
        }
    });
}
