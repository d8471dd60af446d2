//! What `--help` prints.

use crate::features;
use crate::flags::Flag;

const USAGE: &str = concat!(
    "usage: ",
    env!("CARGO_PKG_NAME"),
    " [OPTIONS] [--] [TASK...]

With a task, runs one turn and exits; piped input is not read, unless a `-`
among the task's words attaches it (up to 1 MiB).
Without one, each line of input is a turn, and /help lists the commands.

"
);

const FILES: &str = "
A flag that you always give can go in a file, as in {\"max-steps\": 80}:
  $HARNESS_HOME/settings.json  yours (default: ~/.config/harness); its \"env\"
                               may hold the variables below
  .agents/settings.json        the project's, once you trust it; it beats yours
";

const VARIABLES: &str = "
Settings, from the environment or from .env:
  LLM_BASE_URL, LLM_MODEL  the server and the model; LLM_API_KEY is its key
  LLM_HEADERS              more request headers, as `Name: value`, one a line
  LLM_EFFORT               how hard the model should reason, such as low or high
  LLM_BODY                 a JSON object to merge into each request
";

pub const VERSION: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), "\n");

pub fn render(flags: &[Flag]) -> String {
    let mut text = USAGE.to_string();
    for flag in flags {
        let mut usage = flag.usage;
        let note = if flag.is_repeatable { " (repeatable)" } else { "" };
        for line in format!("{}{note}", flag.help).lines() {
            text += &format!("  {usage:<25}{line}\n");
            usage = "";
        }
    }
    text += FILES;
    text.extend(features::ALL.iter().flat_map(|feature| feature.keys).map(|key| key.help));
    text + VARIABLES
}
