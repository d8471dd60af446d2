//! Links within the repository lead somewhere.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use crate::assert_none;
use crate::page::{Page, selected_pages};

/// The targets of `[text](target)`, `[label]: target`, `href="target"` and `src="target"`.
pub fn targets(line: &str) -> Vec<String> {
    let outside_code: String = line.split('`').step_by(2).collect();
    let mut found: Vec<&str> = Vec::new();
    for (open, close) in [("](", ')'), ("href=\"", '"'), ("src=\"", '"')] {
        found.extend(outside_code.split(open).skip(1).filter_map(|rest| rest.split(close).next()));
    }
    if let Some((label, target)) = outside_code.split_once("]: ")
        && label.starts_with('[')
        && !label.starts_with("[^")
    {
        found.push(target);
    }
    found.iter().filter_map(|target| target.split_whitespace().next()).map(String::from).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut uses) = (Vec::new(), HashMap::new());
    for (_, line) in page.prose.iter().filter(|(_, line)| line.starts_with('#')) {
        let mut anchor = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let earlier = uses.entry(anchor.clone()).or_insert(0);
        anchors.push(if *earlier == 0 { anchor } else { format!("{anchor}-{earlier}") });
        *earlier += 1;
    }
    anchors
}

pub fn file_named(page: &Page, target: &str) -> PathBuf {
    let name = target.split('#').next().unwrap_or_default();
    match name.strip_prefix('/') {
        Some(name) => tests::root().join(name),
        None if name.is_empty() => page.path.clone(),
        None => page.folder().join(name),
    }
}

fn is_dead(page: &Page, target: &str) -> bool {
    if target.contains("://") || target.starts_with("mailto:") {
        return false;
    }
    let mut path = file_named(page, target);
    let Some((_, anchor)) = target.split_once('#') else { return !path.exists() };
    if path.is_dir() {
        path.push("README.md");
    }
    let Ok(text) = fs::read_to_string(&path) else { return true };
    // A link to a line of source, `#L10`, counts as dead: the next edit would move the line.
    !anchors(&Page::parse(&path, &text)).iter().any(|known| known == anchor)
}

fn faults(page: &Page) -> Vec<String> {
    let mut faults = Vec::new();
    for (number, line) in &page.prose {
        for target in targets(line).iter().filter(|target| is_dead(page, target)) {
            faults.push(page.fault(*number, &format!("dead link: {target}")));
        }
    }
    faults
}

#[test]
fn no_link_or_anchor_within_the_repository_is_dead() {
    assert_none(selected_pages().iter().flat_map(faults));
}

#[test]
fn the_check_catches_a_missing_file_or_heading() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("README.md");
    fs::write(&path, "# Why `a_b`, not C?\n## Run\n## Run\n```sh\n# comment\n```\n").unwrap();
    for (text, count) in [
        ("[a](README.md) [`b`](./#run-1) [c](#why-a_b-not-c \"title\")", 0),
        ("[a](https://example.invalid) `list[0](x)`\n```\n[a](gone.md)\n```", 0),
        ("[a](gone.md) and [`b`](README.md#gone)", 2),
        ("[a](#comment) [b](#run-2)", 2),
        ("[label]: gone.md\n<img src=\"gone.png\">", 2),
    ] {
        assert_eq!(faults(&Page::parse(&path, text)).len(), count, "{text}");
    }
}
