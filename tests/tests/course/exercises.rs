//! Every chapter has an exercise, a check and a solution. `scripts/check-exercises` runs them.

use std::fs;
use std::process::Command;

use tests::{from, root};

use crate::{assert_none, assert_none_as_shipped};

/// The first thing that a README's exercises lack, of those that must come in this order.
fn lacking(readme: &str, chapter: &str) -> Option<String> {
    let section = readme.split("\n## ").find(|section| section.starts_with("Exercises\n"));
    let mut rest = section.unwrap_or_default();
    let command = format!("cargo test -p tests --test exercises {chapter} -- --ignored");
    for part in ["**Predict", "**Break it", "**Build it: ", &command, "<summary>Hint</summary>"] {
        let Some((_, after)) = rest.split_once(part) else { return Some(part.into()) };
        rest = after;
    }
    None
}

#[test]
fn every_readme_sets_an_exercise_with_its_check_and_a_hint() {
    assert_none(from(1).filter_map(|chapter| {
        let readme = fs::read_to_string(chapter.folder.join("README.md")).unwrap_or_default();
        let part = lacking(&readme, &chapter.name)?;
        Some(format!("{}: `## Exercises` in its README lacks: {part}", chapter.name))
    }));
}

#[test]
fn every_chapter_has_a_check_that_a_plain_cargo_test_leaves_out() {
    let read = |name: &str| {
        let path = root().join(format!("tests/tests/exercises/{name}.rs"));
        fs::read_to_string(path).unwrap_or_default()
    };
    assert_none(from(1).filter_map(|chapter| {
        let (name, source) = (&chapter.name, read(&chapter.name));
        let tests = source.matches("#[test]").count();
        let fault = if tests == 0 || !read("main").contains(&format!("mod {name};")) {
            "is not a module with tests"
        } else if source.matches("#[ignore").count() != tests {
            "has a test without #[ignore]"
        } else {
            return None;
        };
        Some(format!("tests/tests/exercises/{name}.rs {fault}"))
    }));
}

#[test]
fn every_chapter_has_a_solution_that_applies() {
    assert_none_as_shipped(from(1).filter_map(|chapter| {
        let patch = format!("tests/solutions/{}.patch", chapter.name);
        let mut git = Command::new("git");
        // Inside some other repository, git would skip every path of the patch and succeed.
        git.env("GIT_CEILING_DIRECTORIES", root().parent().unwrap());
        let output = git.args(["apply", "--check", &patch]).current_dir(root()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        (!output.status.success()).then(|| format!("{patch} does not apply\n{errors}"))
    }));
}

#[test]
fn the_check_catches_an_exercise_that_is_misplaced_or_names_another_chapters_check() {
    let readme = "# s04\n## Exercises\n**Predict.** **Break it.** **Build it: a rule.** \
        cargo test -p tests --test exercises s04 -- --ignored <summary>Hint</summary>";
    assert_eq!(lacking(readme, "s04"), None);
    assert!(lacking(readme, "s05").is_some());
    assert!(lacking(&readme.replace("**Build", "\n## Next\n**Build"), "s04").is_some());
}
