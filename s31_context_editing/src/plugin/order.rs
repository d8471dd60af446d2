//! The order of everything that has one, in one place. Lower comes first.

// The sections of the system prompt.
pub const IDENTITY: u32 = 10;
pub const CONDUCT: u32 = 15;
pub const EDITING: u32 = 20;
pub const REPORTING: u32 = 25;
pub const PLAN: u32 = 30;
pub const ENVIRONMENT: u32 = 35;
pub const ISOLATION: u32 = 40;
pub const READ_DIRS: u32 = 42;
pub const OWN_INSTRUCTIONS: u32 = 45;
pub const INSTRUCTIONS: u32 = 50;
pub const SKILLS: u32 = 60;
pub const ROLE: u32 = 70;
pub const MOUNTED: u32 = 90;

// Observers.
pub const TRACE: u32 = 10;
pub const DISPLAY: u32 = 20;
pub const SPENDING: u32 = 25;
pub const TIMELINE: u32 = 30;

// When a session opens or closes.
pub const FORKED_RESULTS: u32 = 5;
pub const RECAP: u32 = 10;
pub const LAST_MODEL: u32 = 20;
pub const MEMBERS: u32 = 40;
pub const JOBS: u32 = 50;
pub const STORED_GOAL: u32 = 60;
pub const LOST_MOUNTS: u32 = 70;
pub const START_HOOKS: u32 = 80;
pub const HANDOFF: u32 = 90;
pub const WAY_BACK: u32 = 95;

// Filters of what the person types.
pub const PROMPT_HOOKS: u32 = 50;

// Middleware around a turn.
pub const QUIET: u32 = 10;
pub const SAVE_AFTER: u32 = 15;
pub const TEAM: u32 = 20;
pub const GOAL: u32 = 30;
pub const AFTER_CHANGES: u32 = 40;

// Middleware around a step.
pub const BUDGET: u32 = 10;
pub const STOP_HOOKS: u32 = 40;
pub const STUCK: u32 = 50;

// Middleware around a request. A reminder is given after a summary, so it goes inside.
pub const CLEARING: u32 = 5;
pub const COMPACTION: u32 = 10;
pub const SUMMARY_HOOKS: u32 = 15;
pub const REMINDER: u32 = 20;
pub const METER: u32 = 30;

// Gates. Hooks come first, so that nobody is asked about a call that a hook refuses.
pub const HOOK_GATE: u32 = 25;
pub const PERMISSION: u32 = 30;

// Middleware around a call. A result goes through from last to first, so it is redacted
// before it is cut: a secret that was cut in two could not be recognised.
pub const TRUNCATION: u32 = 10;
pub const SAVE_LONG: u32 = 15;
pub const REDACTION: u32 = 20;
pub const CALL_HOOKS: u32 = 25;
pub const SAVE_BEFORE: u32 = 35;
pub const BEFORE_CHANGE: u32 = 90;
