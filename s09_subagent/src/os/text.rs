//! Shortens text without splitting a character, and makes it safe to show.

pub const PREVIEW_LINES: usize = 6;
pub const PREVIEW_WIDTH: usize = 160;

/// The first `bytes` bytes, or a little less.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The last `bytes` bytes, or a little less.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The first `bytes` bytes or fewer. Where that loses little, it ends with a paragraph, a line or a word.
pub fn piece(text: &str, bytes: usize) -> &str {
    let most = head(text, bytes);
    if most.len() == text.len() {
        return text;
    }
    for gap in ["\n\n", "\n", " "] {
        if let Some(position) = most.rfind(gap)
            && position > bytes / 4 * 3
        {
            return &most[..position + gap.len()];
        }
    }
    most
}

/// The start of `text`, with a mark if there was more.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() > bytes { format!("{}...", head(text, bytes)) } else { text.into() }
}

/// The start of the first line.
pub fn headline(text: &str) -> String {
    clip(text.trim().lines().next().unwrap_or_default(), 80)
}

/// A few lines, indented: the first ones and the last, which often says how something ended.
pub fn preview(text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(|line| clip(line, PREVIEW_WIDTH)).collect();
    if lines.len() > PREVIEW_LINES {
        let middle = PREVIEW_LINES - 2..lines.len() - 1;
        lines.splice(middle.clone(), [format!("({} more lines)", middle.len())]);
    }
    format!("  {}", lines.join("\n  "))
}

/// Keeps both ends within `limit` bytes: a build says what it is doing at the
/// start, and what went wrong at the end. `dropped` bytes of the middle are already gone.
pub fn truncate(text: &str, limit: usize, dropped: u64) -> String {
    const ROOM_FOR_NOTICE: usize = 60;
    if text.len() <= limit && dropped == 0 {
        return text.into();
    }
    let half = limit.saturating_sub(ROOM_FOR_NOTICE).min(text.len()) / 2;
    let (head, tail) = (head(text, half), tail(text, half));
    let left_out = (text.len() - head.len() - tail.len()) as u64 + dropped;
    format!("{head}\n[... {left_out} bytes left out ...]\n{tail}")
}

/// Spells out the characters that could move the cursor, restyle the terminal or reorder a line.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || reorders) && !matches!(character, '\n' | '\t') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Takes out the codes that set a colour, or clear the rest of a line in one.
pub fn without_colour(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let after_numbers =
            piece.trim_start_matches(|c: char| c.is_ascii_digit() || ";:".contains(c));
        match after_numbers.strip_prefix(['m', 'K']) {
            Some(rest) => plain += rest,
            None => plain += &format!("\x1b[{piece}"),
        }
    }
    plain
}
