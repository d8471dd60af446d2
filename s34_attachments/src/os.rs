//! What any careful Unix program needs: processes, signals, files and text. It knows nothing of agents.

pub mod capture;
pub mod disk;
pub mod error;
pub mod fingerprint;
pub mod git;
pub mod lookalike;
pub mod process;
pub mod scratch;
pub mod signals;
pub mod sync;
pub mod text;
pub mod ui;
pub mod walk;
