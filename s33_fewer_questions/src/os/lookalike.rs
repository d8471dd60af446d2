//! Treats as equal the characters that a person or a model easily takes for each other.

/// `text` with its full-width letters and marks, which an input method types, as plain ones.
pub fn narrow(text: &str) -> String {
    let plain = |character: char| match character {
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        other => other,
    };
    text.chars().map(plain).collect()
}

/// The text without all that is easy to copy wrongly. Two texts look alike if this makes them equal.
pub fn fold(text: &str) -> String {
    let plain = |character: char| match character {
        '\'' | '‘' | '’' | '“' | '”' | '「' | '」' => '"',
        '–' | '—' => '-',
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        other => other,
    };
    let is_seen =
        |character: &char| !character.is_whitespace() && !"\u{200b}\u{feff}".contains(*character);
    narrow(text).to_lowercase().chars().filter(is_seen).map(plain).collect()
}
