//! Everything that the agent can do, in the order of the chapters.

/// s02: Runs a command.
pub mod bash;

/// s03: Reads, writes and edits files.
pub mod files;

/// s03: Finds files and lines.
pub mod search;

/// s04: Decides whether a call may run.
pub mod permission;

/// s07: The system prompt, and the project's instructions.
pub mod prompt;

/// s08: Instructions that are loaded when they are needed.
pub mod skills;

/// s09: Gives a task to an agent with a fresh context.
pub mod subagent;

/// s10: Summarises a history that fills the window.
pub mod compaction;

/// s11: The model's task list.
pub mod tasks;

/// s12: Commands that run in the background.
pub mod jobs;

/// s13: Notices a model that goes round in a circle.
pub mod stuck;

/// s15: Confines commands.
pub mod sandbox;

/// s15: Changes nothing, and runs nothing.
pub mod dry_run;

/// s16: Agents that last, and work side by side.
pub mod team;

/// s17: Works in rounds until a check passes.
pub mod goal;

/// s18: Reports what a run did.
pub mod handoff;

/// s18: Limits what a run costs.
pub mod budget;

/// s18: Prints only the answer.
pub mod quiet;

/// s19: Loads and unloads plugins in mid-session.
pub mod loader;

/// s23: Lets the model give itself tools.
pub mod mount;

/// s24: Changes the model or the mode in mid-session.
pub mod live_settings;

/// s25: A front end for a person.
pub mod terminal;

/// s25: A front end for another program.
pub mod json;

/// s26: Undoes a turn's changes to files.
pub mod checkpoints;

/// s27: Tools from other programs.
pub mod mcp;

/// s28: The person's own commands, at fixed points of the loop.
pub mod hooks;

/// s29: Takes the model's replies from a log.
pub mod replies;

/// s30: Runs the calls that only look at the same time.
pub mod parallel;

/// s31: Keeps a reference in the place of long and old results, and takes a turn back.
pub mod context;

/// s32: Notes that outlive the session.
pub mod memory;

/// s34: Files, images and output that the person hands over.
pub mod attachments;

use crate::plugin::feature::Feature;

/// Their plugins are loaded in this order.
pub const ALL: &[Feature] = &[
    bash::FEATURE,
    files::FEATURE,
    search::FEATURE,
    permission::FEATURE,
    prompt::FEATURE,
    skills::FEATURE,
    subagent::FEATURE,
    compaction::FEATURE,
    tasks::FEATURE,
    jobs::FEATURE,
    stuck::FEATURE,
    sandbox::FEATURE,
    dry_run::FEATURE,
    team::FEATURE,
    goal::FEATURE,
    handoff::FEATURE,
    budget::FEATURE,
    quiet::FEATURE,
    loader::FEATURE,
    mount::FEATURE,
    live_settings::FEATURE,
    terminal::FEATURE,
    json::FEATURE,
    checkpoints::FEATURE,
    mcp::FEATURE,
    hooks::FEATURE,
    replies::FEATURE,
    parallel::FEATURE,
    context::FEATURE,
    memory::FEATURE,
    attachments::FEATURE,
];
