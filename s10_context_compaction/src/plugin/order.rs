//! The order of everything that has one, in one place. Lower comes first.

// The sections of the system prompt.
pub const IDENTITY: u32 = 10;
pub const CONDUCT: u32 = 15;
pub const EDITING: u32 = 20;
pub const REPORTING: u32 = 25;
pub const PLAN: u32 = 30;
pub const ENVIRONMENT: u32 = 35;
pub const INSTRUCTIONS: u32 = 50;
pub const SKILLS: u32 = 60;
pub const ROLE: u32 = 70;
