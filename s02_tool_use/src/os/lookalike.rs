//! Treats as equal the characters that a person or a model easily takes for each other.

/// `text` with its full-width letters and marks, which an input method types, as plain ones.
pub fn narrow(text: &str) -> String {
    let plain = |character: char| match character {
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        other => other,
    };
    text.chars().map(plain).collect()
}
