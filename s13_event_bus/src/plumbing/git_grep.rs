//! Lists and searches files with `git grep`, which works outside a repository too.
//! It honours `.gitignore`, and follows no link.

use std::fmt;
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::plumbing::git::{self, GitOutput};
use crate::plumbing::process::Exit;
use crate::plumbing::text;

const MAX_HITS: usize = 10_000;
const MAX_EXCERPT_BYTES: usize = 240;
const GREP: [&str; 6] =
    ["grep", "--no-index", "--exclude-standard", "--no-full-name", "--no-color", "-zP"];

pub struct Found {
    pub hits: Vec<Hit>,
    pub complete: bool,
}

pub struct Hit {
    pub path: PathBuf,
    pub line: usize,
    /// Where in `text` the match starts, in bytes.
    pub column: usize,
    pub text: String,
}

impl fmt::Display for Hit {
    /// A minified file can be one huge line, so this shows only the part around the match.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}: ", self.path.display(), self.line)?;
        let mut line = self.text.trim_start_matches('\u{feff}').trim_end_matches('\r');
        let start = line.floor_char_boundary(self.column.saturating_sub(MAX_EXCERPT_BYTES / 2));
        if line.len() > MAX_EXCERPT_BYTES && start > 0 {
            formatter.write_str("...")?;
            line = &line[start..];
        }
        formatter.write_str(&text::clip(line, MAX_EXCERPT_BYTES))
    }
}

/// The files under `folder` that match `pattern`.
pub fn list(folder: &Path, pattern: &str, cancel: &Cancel) -> Result<Vec<PathBuf>, String> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    // `-L` names the files without a match, and `(?!)` matches nothing.
    let output = grep(folder, &["-L", "-e", "(?!)", "--", &format!(":(glob){pattern}")], cancel)?;
    if output.exit.is_none() {
        return Err("Too many files match. Narrow the pattern.".into());
    }
    let names = output.text.split('\0');
    Ok(names.filter(|name| !name.is_empty()).map(|name| folder.join(name)).collect())
}

/// The lines that match `pattern`, in a file or under a folder.
pub fn search(path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found, String> {
    let (folder, only) = match (path.parent(), path.file_name()) {
        _ if path.is_dir() => (path, ".".into()),
        (Some(folder), Some(name)) if path.is_file() => {
            (folder, format!(":(literal){}", name.display()))
        }
        _ => return Err("There is no such file or folder. Find files with glob.".into()),
    };
    // This lets `$` match before `\r\n` too.
    let newlines = if pattern.contains('$') { "(*ANYCRLF)" } else { "" };
    let pattern = match pattern.strip_prefix('^') {
        // A byte-order mark would come between `^` and the first line.
        Some(rest) => format!("{newlines}^(?:\u{feff})?+{rest}"),
        None => format!("{newlines}{pattern}"),
    };
    // A file that is asked for by name is searched even if git ignores it, or calls it binary.
    let [binary, ignores] =
        if only == "." { ["-nI", "--exclude-standard"] } else { ["-na", "--no-exclude-standard"] };
    let output = grep(folder, &[binary, ignores, "--column", "-e", &pattern, "--", &only], cancel)?;
    let hits = output.text.split('\n').filter_map(|record| {
        let mut fields = record.splitn(4, '\0');
        let path = folder.join(fields.next()?);
        let (line, column) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        Some(Hit { path, line, column, text: fields.next()?.into() })
    });
    let hits: Vec<Hit> = hits.take(MAX_HITS).collect();
    Ok(Found { complete: output.exit.is_some() && hits.len() < MAX_HITS, hits })
}

fn grep(folder: &Path, arguments: &[&str], cancel: &Cancel) -> Result<GitOutput, String> {
    let git = |arguments: &[&str]| git::run(folder, arguments, cancel);
    let mut output = git(&[&GREP, arguments].concat())?;
    let is_ignored =
        output.text.is_empty() && git(&["check-ignore", "."])?.exit == Some(Exit::Code(0));
    if is_ignored || output.exit == Some(Exit::Code(128)) {
        // The repository ignores this whole folder, or may be broken, so look again without it.
        output = git(&[&["--git-dir=/dev/null"][..], &GREP, arguments].concat())?;
    }
    match output.exit {
        // 1 means that nothing matched.
        None | Some(Exit::Code(0 | 1)) => Ok(output),
        Some(exit) => {
            let reason = output.errors.lines().next_back();
            Err(format!("The search failed ({exit}). Check the pattern. {}", reason.unwrap_or("")))
        }
    }
}
