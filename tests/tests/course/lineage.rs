//! A chapter is the one before it, plus exactly what its README says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tests::{Chapter, all, each_from};

use crate::page::Page;
use crate::{assert_none_as_shipped, files};

type Contents = BTreeMap<String, String>;

/// Of the manifest, only the dependencies count: the name always differs.
fn contents(chapter: &Chapter) -> Contents {
    let mut contents = files::sources(chapter);
    contents.insert("Cargo.toml".into(), files::dependencies(chapter).join("\n"));
    contents
}

/// What the first column links to in the tables under `## What changed`, and whether it is folded.
fn listed(page: &Page) -> Vec<(&str, bool)> {
    let lines = page.prose.iter().map(|(_, line)| line.trim());
    let section = lines.skip_while(|line| *line != "## What changed").skip(1);
    let mut names = Vec::new();
    let mut is_folded = false;
    for line in section.take_while(|line| !line.starts_with("## ")) {
        let Some(cell) = line.strip_prefix('|').and_then(|row| row.split('|').next()) else {
            is_folded = false;
            continue;
        };
        is_folded |= cell.trim() == "Supporting code";
        let links = cell.split("](").skip(1).filter_map(|link| link.split(')').next());
        names.extend(links.filter(|name| !files::is_demo(name)).map(|name| (name, is_folded)));
    }
    names
}

/// Each file that changed must be listed once. The manifest may be.
fn faults(page: &Page, before: &Contents, after: &Contents) -> Vec<String> {
    let listed = listed(page);
    let mut names: BTreeSet<&str> = before.keys().chain(after.keys()).map(String::as_str).collect();
    names.remove("Cargo.toml");
    names.extend(listed.iter().map(|(name, _)| name));
    let mut faults = Vec::new();
    for name in names {
        let times = listed.iter().filter(|(other, _)| *other == name).count();
        let is_folded = listed.contains(&(name, true));
        let is_quoted = page.fences.iter().any(|fence| fence.marker == format!("from {name}"));
        let has_promise = after.get(name).is_none_or(|source| source.starts_with("//! "));
        let what = match (before.get(name) != after.get(name), times) {
            (true, 0) => "omits it, but it differs from the previous chapter's",
            (false, 1..) => "lists it, but it does not differ from the previous chapter's",
            (true, 2..) => "lists it twice",
            _ if is_folded && is_quoted => "folds it, but the page quotes it",
            _ if is_folded && !has_promise => "folds it, but it has no opening comment to show",
            _ => continue,
        };
        faults.push(format!("{}: {name}: `## What changed` {what}", files::shown(&page.path)));
    }
    faults
}

#[test]
fn what_changed_lists_exactly_the_files_that_differ_from_the_previous_chapter() {
    let mut found = Vec::new();
    for chapter in each_from(1) {
        let previous = all().iter().find(|other| other.number + 1 == chapter.number);
        let (before, after) = (previous.map(contents).unwrap_or_default(), contents(chapter));
        let readme = chapter.folder.join("README.md");
        if readme.exists() {
            found.extend(faults(&Page::read(&readme), &before, &after));
        } else {
            found.push(format!("{} is missing", files::shown(&readme)));
        }
    }
    assert_none_as_shipped(found);
}

#[test]
fn chapters_are_numbered_from_one_without_a_gap() {
    let numbers: Vec<u32> = all().iter().map(|chapter| chapter.number).collect();
    assert_eq!(numbers, (1..=numbers.len().max(1) as u32).collect::<Vec<_>>());
}

#[test]
fn the_check_catches_a_change_that_is_not_listed_and_a_listing_that_is_no_change() {
    let contents = |files: [(&str, &str); 3]| files.map(|(a, b)| (a.into(), b.into())).into();
    let before = contents([("same", "1"), ("edited", "1"), ("removed", "1")]);
    let after = contents([("same", "1"), ("edited", "1 "), ("added", "1")]);
    for (rows, count) in [
        ("| [](added), [](edited) | [](same) |\n\nMore.\n\n| [](removed) [](src/demo.rs) | |", 0),
        ("| [](added) | and [](edited) |\n| [](removed) | |", 1),
        ("| [](added) [](edited) [](removed) [](same) [](src/cli.rs) | |", 2),
        ("\n## Another\n| [](added) [](edited) [](removed) | |", 3),
    ] {
        let text = format!("## What changed\n\nProse.\n\n| file | why |\n|---|---|\n{rows}\n");
        let page = Page::parse(Path::new("README.md"), &text);
        assert_eq!(faults(&page, &before, &after).len(), count, "{rows}");
    }
}

#[test]
fn the_check_catches_a_folded_file_that_is_quoted_or_shown_too_or_has_no_promise() {
    for (start, source, count) in [
        ("", "//! A promise.", 0),
        ("", "fn a() {}", 1),
        ("| The idea |\n| [](a) |\n\n", "//! A promise.", 1),
        ("<!-- from a -->\n```rust\n```\n\n", "//! A promise.", 1),
    ] {
        let text = format!("## What changed\n\n{start}| Supporting code |\n|---|\n| [](a) |\n");
        let page = Page::parse(Path::new("README.md"), &text);
        let after = [("a".into(), source.into())].into();
        assert_eq!(faults(&page, &Contents::new(), &after).len(), count, "{text}");
    }
}
