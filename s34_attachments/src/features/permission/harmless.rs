//! A handful of programs that may run unasked: they write nothing, start no other program, and read
//! only what `read` may. This lists what is understood. Any other flag or word costs a question.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

struct Program {
    name: &'static str,
    /// The letters of its flags that take no value.
    switches: &'static str,
    /// The letters of those that take a number.
    counts: &'static str,
    reads: Reads,
}

#[derive(PartialEq)]
enum Reads {
    /// The files that it is given, or else its input.
    Files,
    /// The same, but its first operand is a pattern.
    FilesAfterPattern,
    /// The names in the folders that it is given, or else in the current one.
    Folders,
}

/// No flag here cuts a line, as `head -c` and `grep -o` do: half a secret could not be redacted.
const PROGRAMS: &[Program] = &[
    Program { name: "pwd", switches: "", counts: "", reads: Reads::Folders },
    Program { name: "ls", switches: "1AFSadhlrt", counts: "", reads: Reads::Folders },
    Program { name: "cat", switches: "n", counts: "", reads: Reads::Files },
    Program { name: "head", switches: "", counts: "n", reads: Reads::Files },
    Program { name: "tail", switches: "", counts: "n", reads: Reads::Files },
    Program { name: "wc", switches: "clmw", counts: "", reads: Reads::Files },
    Program {
        name: "grep",
        switches: "EFHchilnqvwx",
        counts: "ABC",
        reads: Reads::FilesAfterPattern,
    },
];

/// `words` are one command. Unless `may_name_files`, it may only filter its input.
pub fn is_harmless(workspace: &Workspace, words: &[String], may_name_files: bool) -> bool {
    let Some((name, arguments)) = words.split_first() else { return false };
    let Some(program) = PROGRAMS.iter().find(|program| program.name == name) else { return false };
    // Bash would replace these with words that we have not seen.
    if arguments.iter().any(|word| word.contains(['*', '?', '~'])) {
        return false;
    }
    let Some(paths) = program.paths_in(arguments) else { return false };
    let is_a_filter = paths.is_empty() && program.reads != Reads::Folders;
    (is_a_filter || may_name_files)
        && paths.iter().all(|path| is_readable(workspace, path))
        && is_the_systems(workspace, name)
        && is_the_systems(workspace, "bash")
}

impl Program {
    /// What is left after the flags and the pattern, or `None` if a flag is not listed.
    fn paths_in<'a>(&self, mut words: &'a [String]) -> Option<&'a [String]> {
        while let Some(flag) = words.first().and_then(|word| word.strip_prefix('-')) {
            words = words.get(self.words_taken_by(flag, words.get(1))?..)?;
        }
        // After an operand, one system takes such a word for a flag, and another for a file.
        if words.iter().any(|word| word.starts_with(['-', '+'])) {
            return None;
        }
        if self.reads == Reads::FilesAfterPattern { words.get(1..) } else { Some(words) }
    }

    /// One for `-la`, `-20` and `-n20`, and two for `-n 20`.
    fn words_taken_by(&self, flag: &str, next: Option<&String>) -> Option<usize> {
        let first = flag.chars().next()?;
        let rest = &flag[first.len_utf8()..];
        if flag.chars().all(|letter| self.switches.contains(letter))
            || (self.counts == "n" && is_number(flag))
            || (self.counts.contains(first) && is_number(rest))
        {
            return Some(1);
        }
        let has_count = next.is_some_and(|word| is_number(word.trim_start_matches('+')));
        (self.counts.contains(first) && rest.is_empty() && has_count).then_some(2)
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// By the file tools' own boundary. A pipe or a device is not a file.
fn is_readable(workspace: &Workspace, path: &str) -> bool {
    // A link such as `/proc/self` leads to one place for us, and to another for the command.
    let has_link = workspace.root().join(path).ancestors().any(Path::is_symlink);
    !has_link
        && workspace.saved_result(path).is_none()
        && workspace
            .locate(path, Access::Looks)
            .is_ok_and(|real| real.is_file() || real.is_dir() || !real.exists())
}

/// Whether `PATH` finds the program outside the project. Anyone can commit a file called `ls`.
fn is_the_systems(workspace: &Workspace, name: &str) -> bool {
    let root = workspace.root();
    let project =
        root.ancestors().filter(|folder| folder.join(".git").exists()).last().unwrap_or(root);
    let is_program = |file: &PathBuf| {
        file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let is_outside = |path: &Path| path.canonicalize().is_ok_and(|real| !real.starts_with(project));
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut files = env::split_paths(&folders).map(|folder| root.join(folder).join(name));
    files
        .find(is_program)
        .is_some_and(|file| is_outside(&file) && file.parent().is_some_and(is_outside))
}
