//! One note. This is stored data, so every later release must read it:
//!
//! ```text
//! ---
//! description: How to run the tests
//! session: 1798318194752-4242
//! ---
//! Start the database first, with `make db`.
//! ```

use crate::features::skills::frontmatter;

pub struct Note {
    pub description: String,
    /// The session that wrote it. A person's own note has none.
    pub session: Option<String>,
    pub text: String,
}

impl Note {
    /// A file with no front matter is a note too, and its first line describes it.
    pub fn parse(file: &str) -> Note {
        let (mut description, mut session, mut text) = (None, None, file.to_string());
        if let Ok(document) = frontmatter::parse(file) {
            description = document.field("description").map(String::from);
            session = document.field("session").map(String::from);
            text = document.body;
        }
        let first_line = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        Note { description: description.unwrap_or(first_line.into()), session, text }
    }

    pub fn to_markdown(&self) -> String {
        let mut fields = field("description", &self.description);
        if let Some(session) = &self.session {
            fields += &field("session", session);
        }
        format!("---\n{fields}---\n{}\n", self.text)
    }

    /// All that a later session is told of it. A question shows this, so a yes covers it.
    pub fn content(&self) -> String {
        format!("{}\n\n{}\n", self.description, self.text)
    }
}

/// On one line, so that a value cannot add a field. It is quoted if it would be read back as another text.
fn field(key: &str, value: &str) -> String {
    let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
    if value.starts_with(char::is_alphanumeric) && !value.contains(['#', ':']) {
        return format!("{key}: {value}\n");
    }
    format!("{key}: '{}'\n", value.replace('\'', "''"))
}
