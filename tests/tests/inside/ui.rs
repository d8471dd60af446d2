//! The chapter's `ui`, but with its warnings where the test runner captures them.

pub use crate::chapter::ui::*;

pub fn warn(text: &str) {
    println!("warning: {text}");
}
