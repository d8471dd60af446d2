//! Each Chinese page says what its English page says today, or tells its reader that it does not.

use std::fs;
use std::path::Path;
use std::process::Command;

use tests::root;

use crate::page::Page;
use crate::{assert_none, files, links, twins};

fn faults(english: &Path) -> Vec<String> {
    let path = twins::path_of(english);
    if !path.exists() {
        return vec![format!("{} has no twin, {}", files::shown(english), files::shown(&path))];
    }
    let (english, twin) = (Page::read(english), Page::read(&path));
    let mut faults = Vec::new();
    faults.extend(missing_switch(&english, "中文", &twin.path));
    faults.extend(missing_switch(&twin, "English", &english.path));
    faults.extend(links_to_the_other_language(&english));
    faults.extend(links_to_the_other_language(&twin));
    faults.extend(markdown_traps(&twin));

    let hash = twins::hash_of(&english.path);
    let recorded = twins::recorded_hash(&twin.text);
    match (recorded == Some(&hash), twins::is_marked_behind(&twin.text)) {
        (true, false) => faults.extend(first_difference(&english, &twin)),
        (true, true) => faults.push(twin.fault(1, "this is up to date, so remove its notice")),
        (false, true) => {}
        (false, false) => faults.push(out_of_date(&english, &twin, recorded, &hash)),
    }
    faults
}

fn out_of_date(english: &Page, twin: &Page, recorded: Option<&str>, hash: &str) -> String {
    let (name, last_line) = (files::shown(&english.path), twins::last_line(hash));
    let Some(recorded) = recorded else {
        return twin.fault(twin.text.lines().count(), &format!("this must end with {last_line}"));
    };
    // A clone without the history lacks the old text. Git then prints no diff.
    let mut git = Command::new("git");
    git.current_dir(root()).args(["diff", "--no-color", "--no-ext-diff", recorded, &name]);
    let diff = String::from_utf8_lossy(&git.output().unwrap().stdout).into_owned();
    let what = format!(
        "{name} has changed since it was translated:\n$ git diff {recorded} {name}\n{diff}\n\
         Translate the change, and end the twin with {last_line}\n\
         If you know no Chinese, put this paragraph below the twin's link to the English page:\n\n{}\n\n\
         If you edited the page for yourself, ignore this. No chapter, exercise or stage depends on it.",
        twins::BEHIND_NOTICE
    );
    twin.fault(1, &what)
}

/// The switch is the first paragraph below the title.
const SWITCH_LINE: usize = 3;

fn missing_switch(page: &Page, label: &str, other: &Path) -> Option<String> {
    let switch = format!("[{label}]({})", other.file_name()?.to_string_lossy());
    let is_there = page.text.lines().nth(SWITCH_LINE - 1).is_some_and(|line| line == switch);
    (!is_there).then(|| page.fault(SWITCH_LINE, &format!("this line must be {switch}")))
}

fn links_to_the_other_language(page: &Page) -> Vec<String> {
    let mut faults = Vec::new();
    for (number, line) in page.prose.iter().filter(|(number, _)| *number != SWITCH_LINE) {
        for target in links::targets(line) {
            let mut path = links::file_named(page, &target);
            if path.is_dir() {
                path.push("README.md");
            }
            let is_wrong = if twins::is_english(&page.path) {
                path.to_string_lossy().ends_with(".zh.md")
            } else {
                twins::is_english(&path) && twins::path_of(&path).exists()
            };
            if is_wrong {
                faults.push(page.fault(*number, &format!("{target} is in the other language")));
            }
        }
    }
    faults
}

/// What twins share, in order and by line: the levels of headings, the folds, and the fences.
fn outline(page: &Page) -> Vec<(usize, String)> {
    let mut parts = Vec::new();
    for (number, line) in &page.prose {
        if line.starts_with('#') {
            parts.push((*number, line.chars().take_while(|letter| *letter == '#').collect()));
        } else if line.starts_with("<details>") {
            parts.push((*number, "<details>".into()));
        }
    }
    for fence in &page.fences {
        // A diagram's labels are translated.
        let code = if fence.language == "mermaid" { String::new() } else { fence.lines.join("\n") };
        let part = format!("<!-- {} -->\n```{}\n{code}", fence.marker, fence.language);
        parts.push((fence.span.start + 1, part));
    }
    parts.sort();
    parts.push((page.text.lines().count(), "the end of the page".into()));
    parts
}

fn first_difference(english: &Page, twin: &Page) -> Option<String> {
    let mut pairs = outline(english).into_iter().zip(outline(twin));
    let ((english_line, wanted), (line, _)) = pairs.find(|(left, right)| left.1 != right.1)?;
    let place = format!("{}:{english_line}", files::shown(&english.path));
    Some(twin.fault(line, &format!("this differs from {place}, which has:\n{wanted}")))
}

fn is_chinese(letter: char) -> bool {
    !letter.is_ascii() && letter.is_alphabetic() || "，。：；？！、（）“”".contains(letter)
}

fn markdown_traps(twin: &Page) -> Vec<String> {
    let mut faults = Vec::new();
    for pair in twin.prose.windows(2) {
        let ((number, line), (next_number, next)) = (&pair[0], &pair[1]);
        let goes_on = *next_number == number + 1 && !starts_a_block(next);
        if goes_on && line.contains(is_chinese) && !line.starts_with('#') {
            faults.push(twin.fault(*number, "a line break shows as a space, so use one line"));
        }
        if has_bold_that_shows_its_asterisks(line) {
            faults.push(twin.fault(*number, "put punctuation outside `**`, or a space beside it"));
        }
    }
    faults
}

fn starts_a_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '>']);
    let after_a_number = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    line.is_empty() || line.starts_with(['|', '-', '<']) || after_a_number.starts_with(". ")
}

/// Markdown sees no bold where `**` has punctuation inside it and a letter outside.
fn has_bold_that_shows_its_asterisks(line: &str) -> bool {
    let without_code = line.split('`').step_by(2).collect::<Vec<_>>().join("`");
    let pieces: Vec<&str> = without_code.split("**").collect();
    let is_letter = char::is_alphanumeric;
    pieces.windows(3).step_by(2).any(|around| {
        let (before, bold, after) = (around[0], around[1], around[2]);
        before.ends_with(is_letter) && !bold.starts_with(is_letter)
            || after.starts_with(is_letter) && !bold.ends_with(is_letter)
    })
}

#[test]
fn every_page_in_scope_has_a_twin_that_is_in_step_with_it() {
    assert_none(twins::pages_in_scope().iter().flat_map(|english| faults(english)));
}

#[test]
fn the_check_catches_each_way_in_which_twins_can_part() {
    let folder = tempfile::tempdir().unwrap();
    let english = folder.path().join("README.md");
    let code = "<!-- from a.rs -->\n```rust\none();\n```\n";
    let text = format!("# Title\n\n[中文](README.zh.md)\n\n## Run\n\n{code}");
    fs::write(&english, text).unwrap();
    assert_eq!(faults(&english).len(), 1, "a missing twin");

    let hash = twins::hash_of(&english);
    let good = format!(
        "# 标题\n\n[English](README.md)\n\n## 跑起来\n\n正文。\n\n{code}\n{}\n",
        twins::last_line(&hash)
    );
    let count = |twin: &str| {
        fs::write(twins::path_of(&english), twin).unwrap();
        faults(&english).len()
    };
    for (old, new, expected) in [
        ("正文。", "**投影**（projection）的 **`a`** 和 `**`。\n\n- 一\n- 二", 0),
        ("正文。", "[本页](README.zh.md) [标题](#标题)", 0),
        (&*hash, "0123abc", 1),
        ("<!-- translated", "<!-- copied", 1),
        ("one();", "two();", 1),
        ("from a.rs", "from b.rs", 1),
        (code, "", 1),
        ("## 跑起来", "### 跑起来", 1),
        ("正文。", "<details><summary>答案</summary>", 1),
        ("[English](README.md)", "", 1),
        ("正文。", "[本页](README.md#run)", 1),
        ("正文。", "[目录](./)", 1),
        ("正文。", "正\n文。", 1),
        ("正文。", "**预测。**后文", 1),
        ("正文。", "前文**`a`**", 1),
        ("正文。", twins::BEHIND_NOTICE, 1),
    ] {
        assert_eq!(count(&good.replace(old, new)), expected, "{old} as {new}");
    }
    let behind = good.replace(&hash, "0123abc").replace("one();", "older();");
    assert_eq!(count(&behind.replace("正文。", twins::BEHIND_NOTICE)), 0);
}
