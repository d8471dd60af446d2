//! What any careful Unix program needs: processes, signals, files and text. It knows nothing of agents.

pub mod capture;
pub mod error;
pub mod lookalike;
pub mod process;
pub mod text;
pub mod ui;
