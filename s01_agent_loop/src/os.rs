//! What any careful Unix program needs: processes, signals, files and text. It knows nothing of agents.

pub mod error;
pub mod lookalike;
pub mod ui;
