//! What any careful Unix program needs. Nothing here knows of agents, or imports the rest of the chapter.
//!
//! Each file opens with the promise that it keeps, so you can trust a function's name and read on.

pub mod answer;
pub mod backup;
pub mod bubblewrap;
pub mod capture;
pub mod client;
pub mod disk;
pub mod envelope;
pub mod error;
pub mod fingerprint;
pub mod frontmatter;
pub mod git;
pub mod git_drivers;
pub mod git_files;
pub mod git_grep;
pub mod git_merge;
pub mod git_status;
pub mod input;
pub mod journal;
pub mod json_file;
pub mod json_schema;
pub mod keyboard;
pub mod markdown;
pub mod marks;
pub mod near_miss;
pub mod paging;
pub mod pattern;
pub mod process;
pub mod scratch;
pub mod script;
pub mod secret_files;
pub mod secret_search;
pub mod secret_values;
pub mod sensitive;
pub mod shell_words;
pub mod signals;
pub mod snapshot;
pub mod splice;
pub mod sync;
pub mod text;
pub mod ui;
pub mod unsearchable;
pub mod walk;
pub mod worktree;
