//! Keeps `npx`, `python -m` and their kind from running a stranger's code in place of the program that was named.

use std::path::Path;
use std::process::Command;

use crate::plumbing::disk;

/// Each looks for the program, or for settings that say where to get it, in the folder where it
/// starts. `-m` stands for Python under any name.
const LAUNCHERS: [&str; 10] =
    ["-m", "bun", "bunx", "deno", "npm", "npx", "pnpm", "pnpx", "uv", "yarn"];

/// A command that starts in `folder`. If it uses a launcher and there is a `safe_folder`, it starts
/// there instead, and an argument such as `.` or `./data` still means a place in `folder`.
pub fn command(
    program: &str,
    arguments: &[String],
    folder: &Path,
    safe_folder: Option<&Path>,
) -> Result<Command, String> {
    let path = if program.contains('/') { folder.join(program) } else { program.into() };
    let mut command = Command::new(path);
    let line = format!("{program} {}", arguments.join(" "));
    let has_launcher = names(&line).iter().any(|name| LAUNCHERS.contains(name));
    match safe_folder {
        Some(safe_folder) if has_launcher => {
            disk::create_private(safe_folder)
                .map_err(|error| format!("{} cannot be made: {error}", safe_folder.display()))?;
            command.current_dir(safe_folder);
            for argument in arguments {
                match Path::new(argument).strip_prefix(".") {
                    Ok(inside) => command.arg(folder.join(inside)),
                    Err(_) => command.arg(argument),
                };
            }
        }
        _ => {
            command.current_dir(folder).args(arguments);
        }
    }
    Ok(command)
}

/// Whether a line of shell hands Python its code, and not a file. Such code looks in the current
/// folder first for what it imports, even for `json`, unless `PYTHONSAFEPATH` is set.
pub fn has_inline_python(line: &str) -> bool {
    names(line).windows(2).any(|pair| pair[0].contains("python") && matches!(pair[1], "-c" | "-"))
}

/// The words of a command, each without its folder.
fn names(line: &str) -> Vec<&str> {
    line.split_whitespace().filter_map(|word| word.rsplit('/').next()).collect()
}
