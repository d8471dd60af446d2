//! What the tests share: the chapters, a model to talk to, and ways to run one against the other.

pub mod acp;
mod bubblewrap;
pub mod calls;
mod chapter;
mod fifo;
mod launch;
mod laws;
mod live;
mod log;
pub mod mcp;
mod model;
mod scene;
mod watched;
mod window;

pub use bubblewrap::if_sandbox_works;
pub use chapter::{
    Chapter, all, all_with_prologue, between, build, cargo, each_from, first_and_last, from, only,
    root,
};
pub use fifo::{Latch, Tether};
pub use launch::Launch;
pub use laws::assert_each_extends_the_last;
pub use live::{Live, Outcome};
pub use log::Log;
pub use model::reply::refusal;
pub use model::reply::{Gate, Reply, bash, call, computed, http_error, overflow, raw_call, say};
pub use model::request::{Call, Message, Protocol, Request};
pub use model::{EDITOR, EXPLORER, JUDGE, Model, PROTOCOLS, SUMMARISER, named};
pub use rustix::process::Signal;
pub use scene::Scene;
pub use serde_json::{Value, json};

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
}

/// The start of a PNG of this size, which is all that a chapter looks at, padded to `bytes`.
pub fn png(width: u32, height: u32, bytes: usize) -> Vec<u8> {
    let mut file = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec();
    file.extend([width.to_be_bytes(), height.to_be_bytes()].concat());
    file.resize(bytes.max(64), 0);
    file
}
