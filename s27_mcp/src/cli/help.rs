//! What `--help` prints.

pub const HELP: &str = concat!(
    "usage: ",
    env!("CARGO_PKG_NAME"),
    " [OPTIONS] [--] [TASK...]

With a task, runs one turn and exits; piped input is not read, unless a `-`
among the task's words attaches it (up to 1 MiB).
Without one, each line of input is a turn, and /help lists the commands.

  --demo                   run this chapter's demo, offline
  --debug                  show each request, reply and event on standard error
  --help                   show this text
  --cwd DIR                the workspace (default: the current folder)
  --max-steps N            the most model calls in one turn (default: 50)
  --yolo                   never ask before a tool runs
  --plan                   look, but change nothing and run nothing
  --allow TOOL             do not ask before this tool (repeatable, like the next three)
  --allow 'bash:PREFIX'    do not ask before commands that start with these words
  --allow 'bash=LINE'      do not ask before exactly this line
  --allow env:NAME         let commands see this secret variable
  --transcript FILE        write a new log here (default: in ~/.config/harness/sessions)
  --resume FILE            go on from this log
  --continue               go on from the workspace's latest log
  --replay FILE            show a log, and exit
  --request N              with --replay: print the body of the Nth request instead
  --show-prompt            print the system prompt, and exit
  --context-report         say what fills the context: after the task, or at once
  --context-window TOKENS  the size of the model's window (default: 128000)
  --profile NAME           the plugins to load: full (default), minimal or readonly
  --sandbox                run commands unasked, in a sandbox (needs bubblewrap)
  --allow-network          let the sandbox reach the network
  --dry-run                run no command, and keep changes to files in memory
  --goal TEXT              work in rounds until this is met, then exit
  --check COMMAND          the goal is met when this passes (repeatable)
  --max-rounds N           the most rounds for a goal (default: 5)
  --max-cost DOLLARS       stop when all agents have spent this (needs LLM_PRICES)
  --quiet                  print only the final answer
  --version                print the version, and exit
  --plain                  no line editor, status line or styled Markdown
  --json                   print only JSON: each event on a line, then a result
  --sessions               list the workspace's sessions; an id from the list can
                           stand for the FILE of --resume, --replay and --fork
  --fork FILE              go on from a copy of this log, which stays as it is
  --at SEQ                 with --fork: copy only up to this step's end
  --model NAME             the model to ask for, in place of LLM_MODEL
  --read-dir DIR           let tools read this folder too (repeatable)
  --trust                  accept this folder, its settings and .env as they now stand
  --show-settings          print each setting and where it came from, and exit
  --no-checkpoints         save no files for /rewind

A flag that you always give can go in a file, as in {\"max-steps\": 80}:
  $HARNESS_HOME/settings.json  yours (default: ~/.config/harness); its \"env\"
                               may hold the variables below
  .agents/settings.json        the project's, once you trust it; it beats yours
Either file, or a project's .mcp.json, may name \"mcpServers\" (docs/mcp.md). Their
tools ask, even with --sandbox, unless you pass --allow mcp__SERVER[__TOOL].

Settings, from the environment or from .env (docs/models.md has them all):
  LLM_BASE_URL, LLM_MODEL  the server and the model; LLM_API_KEY is its key
  LLM_HEADERS              more request headers, as `Name: value`, one a line
  LLM_EFFORT               how hard the model should reason, such as low or high
"
);

pub const VERSION: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), "\n");
