//! Reads the answer to a question of yes or no. Nothing but a plain yes counts as one.

use crate::os::lookalike;

const AGREEING: [&str; 9] = ["y", "yes", "yeah", "yep", "yup", "ok", "okay", "sure", "always"];
/// Chinese has no spaces, so these count at the start of a word too.
const AGREEING_STARTS: [&str; 10] =
    ["是", "好", "对", "行", "嗯", "可以", "同意", "允许", "确认", "确定"];

pub enum Answer {
    Yes,
    Always,
    /// With the first words of a command, or with none.
    Save(String),
    /// With a reason, which may be empty.
    No(String),
    /// It starts like a yes: `yes please` is one, and `yes, but elsewhere` is not.
    Unclear,
}

pub fn parse(line: &str) -> Answer {
    let line = line.trim();
    let (first, rest) = line.split_once([' ', ',', ':', '.', '!']).unwrap_or((line, ""));
    match (first.to_lowercase().as_str(), rest.trim()) {
        ("y" | "yes", "") => Answer::Yes,
        ("a" | "always", "") => Answer::Always,
        ("s" | "save", words) => Answer::Save(words.into()),
        ("n" | "no", reason) => Answer::No(reason.into()),
        (word, _) if AGREEING.contains(&word) => Answer::Unclear,
        (word, _) if may_agree(word) => Answer::Unclear,
        _ => Answer::No(line.into()),
    }
}

/// For what an input method makes of an answer.
fn may_agree(word: &str) -> bool {
    let narrow = lookalike::narrow(word);
    let first = narrow.split([',', '!', '。']).next().unwrap_or_default();
    let is_wide_yes =
        !word.is_ascii() && (AGREEING.contains(&first) || ["a", "s"].contains(&first));
    is_wide_yes || AGREEING_STARTS.iter().any(|start| word.starts_with(start))
}
