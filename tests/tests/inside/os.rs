//! The chapter's `os`, but with its warnings where the test runner captures them.

pub use crate::chapter::os::*;

pub mod ui {
    pub use crate::chapter::os::ui::*;

    pub fn warn(text: &str) {
        println!("warning: {text}");
    }
}
