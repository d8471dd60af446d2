//! Points at the first line in which two lists of named texts differ, apart from a folder that has moved.

use crate::os::text;

/// How much of a line to show on each side of the difference.
const CONTEXT_BYTES: usize = 50;

/// Each is a name and a text.
pub type Parts = Vec<(String, String)>;

#[derive(Default)]
pub struct Move {
    from: String,
    to: String,
}

impl Move {
    /// Nothing moves unless both are known.
    pub fn between(from: Option<&str>, to: Option<&str>) -> Move {
        match (from, to) {
            (Some(from), Some(to)) => Move { from: from.into(), to: to.into() },
            _ => Move::default(),
        }
    }

    /// Leaves the path alone where it is a piece of another, as `/app` is of `src/app`.
    pub fn apply(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let mut moved = String::new();
        let mut done = 0;
        for (start, path) in text.match_indices(&self.from).take_while(|_| self.from != self.to) {
            let (before, after) = (&text[..start], &text[start + path.len()..]);
            // The text may be JSON, in which a line ends with these two characters.
            let follows_name =
                (before.ends_with(is_in_name) && !before.ends_with("\\n")) || before.ends_with('.');
            if !follows_name && !after.starts_with(is_in_name) {
                moved += &text[done..start];
                moved += &self.to;
                done = start + path.len();
            }
        }
        moved + &text[done..]
    }
}

/// Such as `differs at line 2 of NAME`, and then both lines.
pub fn first_difference(old: &Parts, new: &Parts, moved: &Move) -> Option<String> {
    for position in 0..old.len().max(new.len()) {
        let (name, _) = old.get(position).or(new.get(position))?;
        let old = old.get(position).map(|(name, text)| (name, moved.apply(text)));
        let new = new.get(position).map(|(name, text)| (name, text.clone()));
        if old != new {
            let [old, new] =
                [old, new].map(|part| part.map_or("(nothing)".into(), |(_, text)| text));
            return Some(describe(name, &old, &new));
        }
    }
    None
}

fn describe(name: &str, old: &str, new: &str) -> String {
    let shared: usize =
        old.chars().zip(new.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let line = old[..shared].matches('\n').count() + 1;
    format!(
        "differs at line {line} of {name}\n  was: {:?}\n  now: {:?}",
        around(old, shared),
        around(new, shared)
    )
}

fn around(text: &str, position: usize) -> String {
    let (before, after) = text.split_at(position);
    let before = before.rsplit('\n').next().unwrap_or_default();
    // If the difference is a line's end, show the line after it.
    let end =
        after.char_indices().skip(1).find(|(_, c)| *c == '\n').map_or(after.len(), |(end, _)| end);
    format!("{}{}", text::tail(before, CONTEXT_BYTES), text::head(&after[..end], CONTEXT_BYTES))
}
