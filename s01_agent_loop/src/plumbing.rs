//! What any careful Unix program needs. Nothing here knows of agents, or imports the rest of the chapter.
//!
//! Each file opens with the promise that it keeps, so you can trust a function's name and read on.

pub mod client;
pub mod error;
pub mod input;
pub mod ui;
