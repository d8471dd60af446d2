//! What `--help` prints.

pub const HELP: &str = concat!(
    "usage: ",
    env!("CARGO_PKG_NAME"),
    " [OPTIONS] [--] [TASK...]

With a task, runs one turn and exits; piped input is not read, unless a `-`
among the task's words attaches it (up to 1 MiB).
Without one, each line of input is a turn, and /help lists the commands.

  --demo                   run this chapter's demo, offline
  --debug                  show each request and reply on standard error
  --help                   show this text
  --cwd DIR                the workspace (default: the current folder)
  --max-steps N            the most model calls in one turn (default: 50)
  --yolo                   never ask before a tool runs

Settings, from the environment or from .env (docs/models.md has them all):
  LLM_BASE_URL, LLM_MODEL  the server and the model; LLM_API_KEY is its key
  LLM_HEADERS              more request headers, as `Name: value`, one a line
  LLM_EFFORT               how hard the model should reason, such as low or high
"
);
