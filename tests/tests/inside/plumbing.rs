//! The chapter's plumbing, but with its warnings where the test runner captures them.

pub use crate::chapter::plumbing::*;

pub mod ui {
    pub use crate::chapter::plumbing::ui::*;

    pub fn warn(text: &str) {
        println!("warning: {text}");
    }
}
