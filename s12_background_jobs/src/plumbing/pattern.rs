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
