//! What the chapters do, seen from outside. One module a topic.

mod approval;
mod cancel;
mod command_line;
mod conversation;
mod crash;
mod files;
mod laws;
mod log_format;
mod model_choice;
mod permission;
mod resume;
mod search;
mod secrets;
mod session_log;
mod shell;
mod steering;
mod strict_model;
mod terminal;
mod tool_loop;
mod turns;
