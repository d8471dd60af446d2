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

/// What the first column links to, in the tables under `## What changed`.
fn listed(page: &Page) -> BTreeSet<&str> {
    let lines = page.prose.iter().map(|(_, line)| line.trim());
    let section = lines.skip_while(|line| *line != "## What changed").skip(1);
    let section = section.take_while(|line| !line.starts_with("## "));
    let cells = section.filter_map(|row| row.strip_prefix('|')?.split('|').next());
    let names =
        cells.flat_map(|cell| cell.split("](").skip(1).filter_map(|it| it.split(')').next()));
    names.filter(|name| !files::is_demo(name)).collect()
}

/// The lesson must be listed. The plumbing and the manifest may be.
fn faults(page: &Page, before: &Contents, after: &Contents) -> Vec<String> {
    let listed = listed(page);
    let is_optional = |name: &str| files::is_folded(name) || name == "Cargo.toml";
    let names = before.keys().chain(after.keys()).map(String::as_str);
    let names = names.filter(|name| !is_optional(name) || listed.contains(name));
    let changed: BTreeSet<&str> =
        names.filter(|name| before.get(*name) != after.get(*name)).collect();
    let fault = |name: &&str| {
        let what = if changed.contains(name) {
            "omits it, but it differs from the previous chapter's"
        } else {
            "lists it, but it does not differ from the previous chapter's"
        };
        format!("{}: {name}: `## What changed` {what}", files::shown(&page.path))
    };
    changed.symmetric_difference(&listed).map(fault).collect()
}

#[test]
fn what_changed_lists_exactly_the_lesson_files_that_differ_from_the_previous_chapter() {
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
