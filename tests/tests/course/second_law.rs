//! The model decides: no code branches on what a task or a reply is about.
//!
//! This reads the source for the usual ways of doing so, and goes by names. It
//! is a tripwire, not a proof; the behaviour tests check the law from outside.

use tests::each_from;

use crate::{assert_none, files};

/// What the chapters call the words of a person or a model.
const WORDING: [&str; 9] =
    ["task", "input", "prompt", "request", "goal", "reply", "message", "said", "text"];

/// Calls that leave the words as they are.
const TRANSPARENT: [&str; 7] = [
    ".as_str()",
    ".text()",
    ".to_ascii_lowercase()",
    ".to_lowercase()",
    ".to_uppercase()",
    ".trim()",
    ".trim_start()",
];

/// Ways to test text, as they read once white space is gone.
const PROBES: [&str; 10] = [
    ".contains(",
    ".ends_with(",
    ".eq_ignore_ascii_case(",
    ".find(",
    ".starts_with(",
    ".strip_prefix(",
    "==",
    "!=",
    // The first arm of a `match`.
    "{",
    // A test of each word.
    ".split_whitespace().any(|",
];

/// The places where wording is compared with a word, or with each of a list.
fn branches_on_wording(source: &str) -> Vec<String> {
    let code = source.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let mut code = code.collect::<Vec<_>>().join(" ").replace(" .", ".");
    for call in TRANSPARENT {
        code = code.replace(call, "");
    }
    let mut found = Vec::new();
    for (start, name) in WORDING.iter().flat_map(|name| code.match_indices(name)) {
        let (before, after) = (&code[..start], &code[start + name.len()..]);
        let after: String = after.chars().filter(|c| *c != ' ').take(60).collect();
        let Some(probe) = PROBES.iter().find(|probe| after.starts_with(*probe)) else { continue };
        let argument = &after[probe.len()..];
        let is_word =
            argument.strip_prefix('"').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let branches = match *probe {
            "{" => {
                is_word
                    && argument.split('"').nth(2).is_some_and(|rest| rest.starts_with(['=', '|']))
            }
            ".contains(" if before.ends_with("| ") && !argument.starts_with(['"', '\'']) => {
                before.rsplit('(').nth(1).is_some_and(|call| call.ends_with(".any"))
            }
            probe => is_word || probe.ends_with('|'),
        };
        if branches && !before.ends_with(char::is_alphanumeric) {
            found.push(format!("{name}{after}"));
        }
    }
    found
}

#[test]
fn no_source_branches_on_the_wording_of_a_task_or_a_reply() {
    let mut faults = Vec::new();
    for chapter in each_from(2) {
        for (name, source) in files::sources(chapter) {
            let found = branches_on_wording(&source);
            faults.extend(found.iter().map(|code| format!("{} {name}: {code}", chapter.name)));
        }
    }
    assert_none(faults);
}

#[test]
fn the_check_catches_routing_by_keyword_and_lets_syntax_pass() {
    for (code, count) in [
        (r#"if task.contains("test") { run_tests() }"#, 1),
        ("if user_input\n    .to_lowercase()\n    .starts_with(\"fix \") {", 1),
        (r#"if reply.message.text.trim() == "done" {"#, 1),
        (r#"if message.text().ends_with("please") {"#, 1),
        (r#"match task.as_str() { "plan" | "think" => plan(), _ => {} }"#, 1),
        (r#"["bug", "error"].iter().any(|word| task.contains(word))"#, 1),
        (r#"task.split_whitespace().any(|word| URGENT.contains(&word))"#, 1),
        (r#"if input.starts_with('/') || input == "/exit" || text.contains("\r\n") {"#, 0),
        (r#"if task.id == "a" || context.contains("b") || text.contains(old_text) {"#, 0),
        (r#"// task.contains("test") would break the law."#, 0),
    ] {
        assert_eq!(branches_on_wording(code).len(), count, "{code}");
    }
}
