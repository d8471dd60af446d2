//! Gives each section of a translated page its English anchor too.
//!
//! Untranslated pages link by those anchors, and `web/language.js` keeps the reader's place by them.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A heading below a page's title.
pub struct Heading {
    /// Where it starts in the page's text.
    start: usize,
    anchor: String,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut words = String::new();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(piece) | Event::Code(piece) => words += &piece,
            Event::End(TagEnd::Heading(_)) => {
                let plain = anchor_of(&words);
                let earlier = uses.entry(plain.clone()).or_default();
                let anchor = if *earlier == 0 { plain } else { format!("{plain}-{earlier}") };
                *earlier += 1;
                headings.push(Heading { start: range.start, anchor });
            }
            _ => {}
        }
    }
    headings.retain(|heading| heading.start > 0);
    headings
}

/// As mdBook and GitHub make it.
fn anchor_of(words: &str) -> String {
    let mut anchor = words.trim().to_lowercase().replace(char::is_whitespace, "-");
    anchor.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
    anchor
}

/// Headings are paired by their order, so there is no answer if their numbers differ.
pub fn with_english(text: &str, english: &[Heading]) -> Option<String> {
    let own = headings(text);
    if own.len() != english.len() {
        return None;
    }
    let mut text = text.to_string();
    // From the end, so that the earlier headings stay where they are.
    for (heading, Heading { anchor, .. }) in own.iter().zip(english).rev() {
        if own.iter().all(|other| other.anchor != *anchor) {
            let mark = format!("<div class=\"english-anchor\" id=\"{anchor}\"></div>\n\n");
            text.insert_str(heading.start, &mark);
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: &str = "# A\n\n## Run `--demo`: why?\n\n## MCP\n\n```sh\n# no\n```\n\n## MCP\n";

    #[test]
    fn a_heading_gets_the_english_anchor_that_it_lacks() {
        let text = with_english("# 甲\n\n## 跑起来\n\n## MCP\n\n## 协议\n", &headings(ENGLISH));
        let mark = |anchor| format!("<div class=\"english-anchor\" id=\"{anchor}\"></div>");
        let (run, second) = (mark("run---demo-why"), mark("mcp-1"));
        let expected = format!("# 甲\n\n{run}\n\n## 跑起来\n\n## MCP\n\n{second}\n\n## 协议\n");
        assert_eq!(text, Some(expected));
    }

    #[test]
    fn headings_that_do_not_pair_get_none() {
        assert_eq!(with_english("# 甲\n\n## 跑起来\n", &headings(ENGLISH)), None);
    }
}
