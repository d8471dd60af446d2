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

/// As few lines as a preview has, with more from the end, where a test runner gives its verdict.
pub fn both_ends(text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.len() <= PREVIEW_LINES {
        return lines.join("\n");
    }
    let (start, end) = (&lines[..2], &lines[lines.len() - (PREVIEW_LINES - 3)..]);
    let left_out = lines.len() - start.len() - end.len();
    format!("{}\n({left_out} more lines)\n{}", start.join("\n"), end.join("\n"))
}

/// The last `count` lines that are not empty.
pub fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// Whether `name` is 1 to `max_bytes` letters, digits, `-` or `_`, and so safe in a path or a request.
pub fn is_plain_name(name: &str, max_bytes: usize) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_plain && (1..=max_bytes).contains(&name.len())
}

/// Keeps both ends within `limit` bytes: a build says what it is doing at the
/// start, and what went wrong at the end. `dropped` bytes of the middle are already gone.
pub fn truncate(text: &str, limit: usize, dropped: u64) -> String {
    truncate_with(text, limit, dropped, "")
}

/// The same, with more to say at the gap.
pub fn truncate_with(text: &str, limit: usize, dropped: u64, advice: &str) -> String {
    const ROOM_FOR_NOTICE: usize = 60;
    if text.len() <= limit && dropped == 0 {
        return text.into();
    }
    let half = limit.saturating_sub(ROOM_FOR_NOTICE + advice.len()).min(text.len()) / 2;
    let (head, tail) = (head(text, half), tail(text, half));
    let left_out = (text.len() - head.len() - tail.len()) as u64 + dropped;
    format!("{head}\n[... {left_out} bytes left out ...]\n{advice}{tail}")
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

/// The last line that is not blank. A `\r` ends a line too.
pub fn last_line(text: &str) -> &str {
    text.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default().trim_start()
}
