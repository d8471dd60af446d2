//! A chapter stands alone: it shares `harness_llm` with the others, and nothing else.

use tests::{all_with_prologue, each_from};

use crate::{assert_none, files};

fn reaches_out(line: &str) -> bool {
    let line = line.replace(' ', "");
    let includes = line.contains("include_str!") || line.contains("include_bytes!");
    line.contains("#[path") || line.contains("include!") || (includes && line.contains("../../"))
}

fn names_a_chapter(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric());
    words.any(|word| all_with_prologue().iter().any(|chapter| chapter.name == word))
}

#[test]
fn no_chapter_reaches_into_another() {
    let mut faults = Vec::new();
    for chapter in each_from(0) {
        for path in files::below(&chapter.folder) {
            let name = files::shown(&path);
            if path.is_symlink() || path == chapter.folder.join("build.rs") {
                faults.push(format!("{name} is a link or a generator"));
            } else if name.ends_with(".rs") {
                let source = files::read(&path);
                let lines = source.lines().filter(|line| reaches_out(line));
                faults.extend(lines.map(|line| format!("{name}: {line}")));
            }
        }
        for line in files::dependencies(chapter) {
            if names_a_chapter(&line) {
                faults.push(format!("{} depends on a chapter: {line}", chapter.name));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn the_check_catches_each_way_of_borrowing_code() {
    assert!(reaches_out("#[path = \"../x.rs\"]") && reaches_out("include!(\"x.rs\");"));
    assert!(reaches_out("include_str!(\"../../s01_agent_loop/src/help.txt\")"));
    assert!(!reaches_out("include_str!(\"help.txt\")"));
    assert!(names_a_chapter("first = { path = \"../s01_agent_loop\" }"));
    assert!(names_a_chapter("s01.workspace = true") && !names_a_chapter("serde.workspace = true"));
}
