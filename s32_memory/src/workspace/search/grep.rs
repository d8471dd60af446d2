//! Searches the files that a listing gives with `git grep`, and says which it could not search.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fmt, io, thread};

use harness_llm::Cancel;

use crate::os::git::{self, GitOutput};
use crate::os::process::Exit;
use crate::os::scratch::Scratch;
use crate::os::text;
use crate::secrets::finder::Finder;
use crate::workspace::search::listing::{self, Found};
use crate::workspace::search::unsearchable;

pub const MAX_EXCERPT_BYTES: usize = 240;
/// Git holds the whole of a file in memory to search it.
const MAX_FILE_BYTES: u64 = 32 << 20;
const GREP: [&str; 7] =
    ["grep", "--no-full-name", "--no-color", "--no-recurse-submodules", "--column", "-zn", "-e"];
/// A plain file with no content. Git searches the one on the disk.
const INDEX_ENTRY: &[u8] = b"100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391\t";
pub const MISSING: &str = "There is no such file or folder. Find files with glob.";

pub struct Hit {
    pub path: PathBuf,
    pub line: usize,
    /// Where in `text` the match starts, in bytes.
    pub column: usize,
    pub text: String,
}

impl Hit {
    /// For before it is shown, which may cut the line inside a secret.
    pub fn redact(&mut self, secrets: &Finder) {
        self.column = secrets.redact(text::head(&self.text, self.column).into()).len();
        self.text = secrets.redact(self.text.clone());
    }
}

impl fmt::Display for Hit {
    /// A minified file can be one huge line, so this shows only the part around the match.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: ", self.line)?;
        let mut line = self.text.trim_start_matches('\u{feff}').trim_end_matches('\r');
        let start = line.floor_char_boundary(self.column.saturating_sub(MAX_EXCERPT_BYTES / 2));
        if line.len() > MAX_EXCERPT_BYTES && start > 0 {
            formatter.write_str("...")?;
            line = &line[start..];
        }
        formatter.write_str(&text::clip(line, MAX_EXCERPT_BYTES))
    }
}

/// The lines that match `pattern`, in a file or under a folder.
pub fn search(path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found<Hit>, String> {
    // Refuse a line break. Git takes each line for a pattern, and an empty one matches everything.
    if pattern.contains('\n') {
        return Err("A pattern cannot hold a line break: lines are matched one at a time.".into());
    }
    if let (Some(folder), Some(name), true) = (path.parent(), path.file_name(), path.is_file()) {
        // A file that is asked for by name is searched even if it is ignored, binary or large.
        let mut found = search_files(folder, &[name.into()], pattern, "--text", cancel)?;
        if found.items.is_empty() {
            found.gaps.extend(unsearchable::describe(folder, &[name.into()]));
        }
        return Ok(found);
    }
    if !path.is_dir() {
        return Err(MISSING.into());
    }
    let Found { items, mut gaps } = listing::all(path, cancel)?;
    let is_large = |name: &PathBuf| {
        path.join(name).symlink_metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES)
    };
    let (large, names): (Vec<PathBuf>, Vec<PathBuf>) = items.into_iter().partition(is_large);
    if let Some(first) = large.first() {
        gaps.insert(format!(
            "{} file(s) over 32 MiB were skipped, such as {}; give one as `path` to search it",
            large.len(),
            first.display()
        ));
    }
    let (found, unsearched) = thread::scope(|threads| {
        let unsearched = threads.spawn(|| unsearchable::describe(path, &names));
        (search_files(path, &names, pattern, "-I", cancel), unsearched.join())
    });
    let mut found = found?;
    found.gaps.extend(unsearched.unwrap_or_default());
    found.gaps.extend(gaps);
    Ok(found)
}

/// The same, in files that are not on the disk. Git is given private copies, for a moment.
pub fn search_copies(
    files: &[(&PathBuf, &Vec<u8>)],
    pattern: &str,
    cancel: &Cancel,
) -> Result<Found<Hit>, String> {
    let copies = Scratch::new()?;
    let mut names = Vec::new();
    let mut originals = HashMap::new();
    for (number, (path, bytes)) in files.iter().enumerate() {
        originals.insert(copies.write(&number.to_string(), bytes)?, *path);
        names.push(number.to_string().into());
    }
    let mut found = search_files(copies.folder(), &names, pattern, "-I", cancel)?;
    for hit in &mut found.items {
        hit.path = originals.get(&hit.path).map(PathBuf::from).unwrap_or_default();
    }
    Ok(found)
}

/// Git searches what its index names, so a scratch repository is given an index of just these files.
fn search_files(
    folder: &Path,
    names: &[PathBuf],
    pattern: &str,
    binary: &str,
    cancel: &Cancel,
) -> Result<Found<Hit>, String> {
    let scratch = Scratch::new()?;
    let [git_dir, work_tree] = scratch.git_arguments();
    let repository =
        [&git_dir, &work_tree, "-c", "core.ignoreStat=false", "-c", "core.protectNTFS=false"];
    // Only its bytes make a file binary, and not the `-diff` that lock files are often given.
    scratch.write(".git/info/attributes", b"* !diff\n")?;
    let entries: Vec<u8> = names
        .iter()
        .flat_map(|name| [INDEX_ENTRY, name.as_os_str().as_bytes(), b"\0"].concat())
        .collect();
    let entries =
        File::open(scratch.write("entries", &entries)?).map_err(|error| error.to_string())?;
    let mut index = git::command(folder, &repository);
    index.args(["update-index", "-z", "--index-info"]).stdin(entries);
    let (exit, errors) = git::stream(index, cancel, &mut io::sink())?;
    if let Some(exit) = exit.filter(|exit| *exit != Exit::Code(0)) {
        return Err(format!("Git failed ({exit}). Use bash. {errors}"));
    }
    let grep = |pattern: &str, dialect| {
        git::run(folder, &[&repository[..], &GREP, &[pattern, dialect, binary]].concat(), cancel)
    };
    let mut output = grep(&for_perl(pattern), "-P")?;
    if output.errors.contains("USE_LIBPCRE") {
        output = grep(&for_posix(pattern)?, "-E")?;
    }
    read_hits(folder, &output)
}

/// Lets `^` match before a byte-order mark, and `$` before `\r\n`.
fn for_perl(pattern: &str) -> String {
    let newlines = if pattern.contains('$') { "(*ANYCRLF)" } else { "" };
    match pattern.strip_prefix('^') {
        Some(rest) => format!("{newlines}^(?:\u{feff})?+{rest}"),
        None => format!("{newlines}{pattern}"),
    }
}

/// The same, for a git without Perl's dialect. It would take `\d` for `d`, and find the wrong lines.
fn for_posix(pattern: &str) -> Result<String, String> {
    let unescaped = pattern.replace(r"\\", "");
    let has_class =
        unescaped.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
    if has_class || unescaped.replace(r"\(", "").contains("(?") {
        return Err(r"This git has only POSIX regular expressions, without `(?` or a letter after `\`. Write [0-9] for \d, [[:space:]] for \s, and [Aa] for either case.".into());
    }
    let mut pattern = pattern.to_string();
    if pattern.starts_with('^') {
        pattern.insert_str(1, "(\u{feff})?");
    }
    if unescaped.ends_with('$') && !unescaped.ends_with(r"\$") {
        pattern.insert_str(pattern.len() - 1, "\r?");
    }
    Ok(pattern)
}

fn read_hits(folder: &Path, output: &GitOutput) -> Result<Found<Hit>, String> {
    let reason = output.errors.lines().next_back().unwrap_or_default();
    match output.exit {
        // 1 means that nothing matched.
        None | Some(Exit::Code(0 | 1)) => {}
        Some(Exit::Code(_)) => return Err(format!("Check the pattern. {reason}")),
        Some(killed) => return Err(format!("Git was stopped ({killed}). Give a narrower `path`.")),
    }
    let mut found = Found::default();
    let mut rest = output.text.as_str();
    while let [name, line, column, after] = rest.splitn(4, '\0').collect::<Vec<_>>()[..] {
        let text;
        (text, rest) = after.split_once('\n').unwrap_or((after, ""));
        let (line, column) = (line.parse().unwrap_or(0), column.parse().unwrap_or(0));
        found.items.push(Hit { path: folder.join(name), line, column, text: text.into() });
        if found.items.len() == listing::MAX_FOUND {
            break;
        }
    }
    if output.exit.is_none() || !rest.is_empty() {
        found.gaps.insert(listing::STOPPED.into());
    }
    // Such as a file that it may not read.
    found
        .gaps
        .extend(output.errors.lines().find(|line| line.starts_with("error:")).map(String::from));
    Ok(found)
}
