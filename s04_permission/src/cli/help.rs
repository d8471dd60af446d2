//! What `--help` prints.

pub const HELP: &str = concat!(
    "usage: ",
    env!("CARGO_PKG_NAME"),
    " [OPTIONS] [--] [TASK...]

With a task, runs one turn and exits; piped input is not read.
Without one, each line of input is a turn, and /help lists the commands.

  --demo                   run this chapter's demo, offline
  --debug                  show each request on standard error
  --help                   show this text
  --cwd DIR                the workspace (default: the current folder)
  --max-steps N            the most model calls in one turn (default: 50)
  --yolo                   never ask before a tool runs
  --plan                   look, but change nothing and run nothing
  --allow TOOL             do not ask before this tool (repeatable, like the next two)
  --allow 'bash:PREFIX'    do not ask before commands that start with these words
  --allow env:NAME         let commands see this secret variable
"
);
