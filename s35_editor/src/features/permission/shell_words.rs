//! Splits a line of shell into commands and words, when it is simple enough to be sure.
//!
//! This lists what it understands, not what is dangerous. A feature of bash
//! that nobody thought of then costs a question, instead of running unasked.

/// Gives `None` for a line with no command, or with any other syntax than plain
/// and quoted words, `*`, `?`, `2>&1` and the separators `;`, `&&`, `||`, `|` and newline.
pub fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let mut commands = vec![Vec::new()];
    let mut rest = line.trim_start_matches([' ', '\t']);
    while !rest.is_empty() {
        if let Some(after) = ["&&", "|", ";", "\n"].iter().find_map(|mark| rest.strip_prefix(mark))
        {
            commands.push(Vec::new());
            rest = after;
        } else if let Some(after) = rest.strip_prefix("2>&1").filter(|after| ends_word(after)) {
            rest = after;
        } else {
            let (word, after) = word(rest)?;
            commands.last_mut()?.push(word);
            rest = after;
        }
        rest = rest.trim_start_matches([' ', '\t']);
    }
    commands.retain(|words| !words.is_empty());
    (!commands.is_empty()).then_some(commands)
}

/// The word that starts `rest`, without its quotes, and the text after it.
fn word(mut rest: &str) -> Option<(String, &str)> {
    let mut word = String::new();
    while !ends_word(rest) {
        let first = rest.chars().next()?;
        rest = &rest[first.len_utf8()..];
        match first {
            '\'' | '"' => {
                let (quoted, after) = rest.split_once(first)?;
                if first == '"' && quoted.contains(['$', '`', '\\']) {
                    return None;
                }
                word += quoted;
                rest = after;
            }
            // Allow `~` inside a word, as in `HEAD~1`. At the start it means a home folder.
            '~' if !word.is_empty() => word.push(first),
            _ if first.is_alphanumeric() || "-_./:=,+@%^*?".contains(first) => word.push(first),
            _ => return None,
        }
    }
    Some((word, rest))
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t', '\n', ';', '|']) || rest.starts_with("&&")
}
