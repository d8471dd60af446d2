//! What the chapters do, seen from outside. One module a topic.

mod approval;
mod command_line;
mod conversation;
mod files;
mod model_choice;
mod permission;
mod search;
mod secrets;
mod shell;
mod strict_model;
mod terminal;
mod tool_loop;
