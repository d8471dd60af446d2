//! Finds an excerpt in its file, so that its link can mark those lines.

/// Stands in an excerpt for lines that are left out.
const GAP: &str = "// ...";

/// The lines of `source` that the fence at the start of `text` shows, such as `12-15,20-20`.
pub fn lines_shown(text: &str, source: &str) -> Option<String> {
    let fenced = text.lines().map(str::trim).skip(1).take_while(|line| !line.starts_with("```"));
    let excerpt: Vec<&str> = fenced.filter(|line| !line.is_empty()).collect();
    let mut runs: Vec<&[&str]> = excerpt.split(|line| *line == GAP).collect();
    runs.retain(|run| !run.is_empty());

    // An excerpt may differ from its file in indentation and blank lines.
    let (mut numbers, mut lines) = (Vec::new(), Vec::new());
    for (position, line) in source.lines().enumerate() {
        if !line.trim().is_empty() {
            numbers.push(position + 1);
            lines.push(line.trim());
        }
    }

    let mut end = 0;
    for run in &runs {
        end += lines[end..].windows(run.len()).position(|window| window == *run)? + run.len();
    }
    // Back from the end, since a short run such as `loop {` may also stand much earlier.
    let mut ranges = Vec::new();
    for run in runs.iter().rev() {
        let start = lines[..end].windows(run.len()).rposition(|window| window == *run)?;
        ranges.insert(0, format!("{}-{}", numbers[start], numbers[start + run.len() - 1]));
        end = start;
    }
    Some(ranges.join(","))
}

#[cfg(test)]
mod tests {
    use super::lines_shown;

    const SOURCE: &str = "loop {\n}\nloop {\n    one();\n    two();\n\n    three();\n}\n";

    #[test]
    fn runs_are_found_close_together_whatever_their_indentation() {
        let fence = "```rust\nloop {\n// ...\ntwo();\nthree();\n```\nProse.";
        assert_eq!(lines_shown(fence, SOURCE).as_deref(), Some("3-3,5-7"));
    }

    #[test]
    fn an_excerpt_that_the_file_lacks_has_no_lines() {
        assert_eq!(lines_shown("```rust\nfour();\n```", SOURCE), None);
    }
}
