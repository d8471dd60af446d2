//! Promises that no command line can reach, tested on the last chapter's own modules.
//!
//! `build.rs` declares those modules inside `chapter`. The glob import puts them where their own
//! `crate::` paths expect them, so a module of tests must not take the name of one.

include!(concat!(env!("OUT_DIR"), "/chapter.rs"));
use chapter::*;

mod cache;
mod churn;
mod file_systems;
mod inverses;
mod lead;
mod listeners;
mod members;
mod mounted;
mod needs;
mod os;
mod refusals;
mod transitions;
