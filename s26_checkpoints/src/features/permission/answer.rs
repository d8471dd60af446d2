//! Reads the answer to a question of yes or no. Nothing but a plain yes counts as one.

const AGREEING: [&str; 9] = ["y", "yes", "yeah", "yep", "yup", "ok", "okay", "sure", "always"];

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
        _ => Answer::No(line.into()),
    }
}
