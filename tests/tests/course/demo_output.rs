//! The output that a page shows is what the demo prints.

use std::path::Path;
use std::{env, fs};

use tests::{all_with_prologue, each_from};

use crate::page::{Fence, Page, every_page, position_of};
use crate::{assert_none, assert_none_as_shipped, demos, files, twins};

const REFRESH: &str = "UPDATE_DEMOS=1 cargo test -p tests --test course demo_output";

fn lines_of(output: &str) -> Vec<String> {
    let lines = output.trim_end().lines().map(|line| line.trim_end().to_string());
    lines.skip_while(String::is_empty).collect()
}

fn whole_outputs(page: &Page) -> impl DoubleEndedIterator<Item = &Fence> {
    page.fences.iter().filter(|fence| fence.marker == "demo")
}

/// The page's text, with `output` in each fence that is marked `demo`.
fn refreshed(page: &Page, output: &[String]) -> String {
    let backticks = if output.iter().any(|line| line.contains("```")) { "````" } else { "```" };
    let mut lines: Vec<String> = page.text.lines().map(String::from).collect();
    for fence in whole_outputs(page).rev() {
        let block = [&[format!("{backticks}text")], output, &[backticks.into()]].concat();
        lines.splice(fence.span.clone(), block);
    }
    lines.join("\n") + "\n"
}

/// A twin that was up to date stays so. One that was not keeps its old hash.
fn refresh_with_twin(page: &Page, output: &[String]) {
    let old_ending = twins::last_line(&twins::hash_of(&page.path));
    fs::write(&page.path, refreshed(page, output)).unwrap();
    let new_ending = twins::last_line(&twins::hash_of(&page.path));
    let twin = twins::path_of(&page.path);
    if twin.exists() {
        let text = refreshed(&Page::read(&twin), output);
        fs::write(twin, text.replace(&old_ending, &new_ending)).unwrap();
    }
}

fn stale_outputs(page: &Page, output: &[String]) -> Vec<String> {
    let fault = |fence: &Fence| {
        let same = fence.lines.iter().zip(output).take_while(|(shown, real)| shown == real).count();
        let real = output.get(same).map_or("nothing more", String::as_str);
        let what = format!("the demo prints: {real}\n  to refresh: {REFRESH}");
        page.fault(fence.span.start + 2 + same, &what)
    };
    whole_outputs(page).filter(|fence| fence.lines != output).map(fault).collect()
}

fn stale_quotations(page: &Page, chapter: &str, output: &[String]) -> Vec<String> {
    let quotations = page.fences.iter().filter(|fence| fence.marker == format!("demo {chapter}"));
    let stale = quotations
        .filter(|fence| fence.lines.is_empty() || position_of(&fence.lines, output).is_none());
    let what = format!("these are not consecutive lines of the demo of {chapter}");
    stale.map(|fence| page.fault(fence.span.start + 1, &what)).collect()
}

#[test]
fn every_page_shows_what_the_demo_really_prints() {
    let (pages, mut faults) = (every_page(), Vec::new());
    for chapter in each_from(0) {
        let output = lines_of(&demos::first_run(chapter).stdout);
        let path = chapter.folder.join("README.md");
        match pages.iter().find(|page| page.path == path && whole_outputs(page).count() > 0) {
            // The prologue quotes its demo piece by piece.
            None if chapter.number == 0 => {}
            None => faults.push(format!("{} has no `<!-- demo -->` fence", files::shown(&path))),
            Some(page) if env::var("UPDATE_DEMOS").is_ok_and(|value| value == "1") => {
                refresh_with_twin(page, &output);
            }
            Some(page) => faults.extend(stale_outputs(page, &output)),
        }
        faults.extend(pages.iter().flat_map(|page| stale_quotations(page, &chapter.name, &output)));
    }
    assert_none_as_shipped(faults);
}

#[test]
fn every_demo_marker_names_a_chapter() {
    let mut faults = Vec::new();
    for page in every_page() {
        for fence in page.fences.iter().filter(|fence| fence.marker.starts_with("demo")) {
            let known = match fence.marker.strip_prefix("demo ") {
                Some(name) => all_with_prologue().iter().any(|chapter| chapter.name == name),
                None => fence.marker == "demo" && page.chapter().is_some(),
            };
            if !known {
                faults.push(page.fault(fence.span.start + 1, "this names no chapter's demo"));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn the_check_catches_stale_output_and_a_refresh_mends_only_that() {
    let parse = |text: &str| Page::parse(Path::new("README.md"), text);
    let output = lines_of("one\n```\n\nthree \n");
    let stale = parse("Before.\n<!-- demo -->\n```text\none\n```\nAfter.\n");
    assert_eq!(stale_outputs(&stale, &output).len(), 1);

    let mended = refreshed(&stale, &output);
    assert_eq!(mended, "Before.\n<!-- demo -->\n````text\none\n```\n\nthree\n````\nAfter.\n");
    assert_none(stale_outputs(&parse(&mended), &output));

    for (quoted, count) in [("\nthree", 0), ("one\nthree", 1)] {
        let page = parse(&format!("<!-- demo s05 -->\n```text\n{quoted}\n```\n"));
        assert_eq!(stale_quotations(&page, "s05", &output).len(), count, "{quoted}");
    }
}

#[test]
fn a_refresh_reaches_the_twin_and_renews_only_a_hash_that_was_current() {
    let folder = tempfile::tempdir().unwrap();
    let (path, stale) = (folder.path().join("README.md"), "<!-- demo -->\n```text\nold\n```\n");
    let twin = twins::path_of(&path);
    for was_current in [true, false] {
        fs::write(&path, stale).unwrap();
        let old_hash = if was_current { twins::hash_of(&path) } else { "0123abc".into() };
        fs::write(&twin, format!("{stale}{}\n", twins::last_line(&old_hash))).unwrap();

        refresh_with_twin(&Page::read(&path), &lines_of("new"));
        let hash = if was_current { twins::hash_of(&path) } else { old_hash };
        let expected = format!("{}{}\n", stale.replace("old", "new"), twins::last_line(&hash));
        assert_eq!(files::read(&twin), expected);
    }
}
