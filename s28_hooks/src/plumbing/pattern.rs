//! Takes apart a pattern of file names, such as `src/**/*.{rs,md}`, as a shell would.

use std::path::Path;

const MAX_PATTERNS: usize = 64;

/// Turns `*.{rs,md}` into `*.rs` and `*.md`.
pub fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let (mut open, mut done) = (vec![pattern.to_string()], Vec::new());
    while let Some(pattern) = open.pop() {
        if let Some((left, after)) = pattern.split_once('}')
            && let Some((before, choices)) = left.rsplit_once('{')
        {
            let choices = choices.split(',').take(MAX_PATTERNS + 1);
            open.extend(choices.map(|choice| [before, choice, after].concat()));
        } else {
            done.push(pattern);
        }
        if open.len() + done.len() > MAX_PATTERNS {
            return Err(format!(
                "The pattern has too many alternatives. Give at most {MAX_PATTERNS}."
            ));
        }
    }
    Ok(done)
}

/// Parts the folders before the first wildcard, which are an ordinary path, from the rest.
pub fn split_folder<'a>(root: &Path, pattern: &'a str) -> Result<(&'a str, &'a str), String> {
    // A real `app/[id]/` is ordinary too.
    let is_plain = |folder: &str| !folder.contains(['*', '?', '[']) || root.join(folder).is_dir();
    let mut ends = pattern.rmatch_indices('/').map(|(slash, _)| slash + 1);
    let (folder, rest) = pattern.split_at(ends.find(|end| is_plain(&pattern[..*end])).unwrap_or(0));
    if rest.split('/').any(|part| part == "..") {
        return Err("The pattern goes up with `..`. Name the folder at its start.".into());
    }
    Ok((folder, rest))
}

/// Whether `path` is under `folder`, and the rest of it fits a pattern with `*`, `?` and `**`.
pub fn matches(folder: &Path, pattern: &str, path: &Path) -> bool {
    let Ok(rest) = path.strip_prefix(folder) else { return false };
    let rest = rest.to_string_lossy();
    let names: Vec<&str> = rest.split_terminator('/').collect();
    let mut wanted: Vec<&str> = pattern.split_terminator('/').collect();
    // As in git, a plain name stands for all that is under it.
    if !pattern.contains(['*', '?']) {
        wanted.push("**");
    }
    !names.is_empty() && sequence(&wanted, &names, &"**", |wanted, name| name_fits(wanted, name))
}

fn name_fits(wanted: &str, name: &str) -> bool {
    let wanted: Vec<char> = wanted.chars().collect();
    let name: Vec<char> = name.chars().collect();
    sequence(&wanted, &name, &'*', |wanted, letter| *wanted == '?' || wanted == letter)
}

/// `star` stands for any run of items. Going back only to the latest star keeps this quick.
fn sequence<T: PartialEq>(wanted: &[T], items: &[T], star: &T, fits: fn(&T, &T) -> bool) -> bool {
    let (mut next, mut item) = (0, 0);
    // Where `wanted` goes on after the latest star, and the first item that the star has not taken.
    let mut retry = None;
    while item < items.len() {
        if wanted.get(next) == Some(star) {
            next += 1;
            retry = Some((next, item));
        } else if wanted.get(next).is_some_and(|part| fits(part, &items[item])) {
            next += 1;
            item += 1;
        } else if let Some((after_star, untaken)) = retry {
            next = after_star;
            item = untaken + 1;
            retry = Some((next, item));
        } else {
            return false;
        }
    }
    wanted[next..].iter().all(|part| part == star)
}
