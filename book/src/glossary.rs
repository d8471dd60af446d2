//! Reads the manual's glossary, and says which bold words are its terms.

use crate::{course, escape};

/// The book gives the glossary a page of its own, whichever page of the manual holds it.
pub const PAGE: &str = "docs/glossary.md";

#[derive(Default)]
pub struct Glossary {
    /// What stands under its heading, with an anchor in each row.
    pub text: String,
    terms: Vec<Term>,
    /// One for each row.
    pub anchors: Vec<String>,
}

pub struct Term {
    name: String,
    pub anchor: String,
    pub meaning: String,
    /// The chapters that define it.
    chapters: Vec<u32>,
}

impl Glossary {
    /// Reads the table under `heading`, if the page has one. A translation's rows take the
    /// `english_anchors`, so that a row has one address in both editions.
    pub fn find(page: &str, heading: &str, english_anchors: &[String]) -> Option<Glossary> {
        let is_start =
            |line: &str| line.starts_with('#') && line.trim_matches(['#', ' ']) == heading;
        let below = page.lines().skip_while(|line| !is_start(line)).skip(1);
        let mut lines = below.take_while(|line| !line.starts_with('#')).peekable();
        let mut glossary = Glossary::default();
        while let Some(line) = lines.next() {
            let is_rule = |line: &str| line.starts_with("|-");
            let is_head = is_rule(line) || lines.peek().is_some_and(|next| is_rule(next));
            let cells: Vec<&str> = line.split('|').map(str::trim).collect();
            match cells.as_slice() {
                ["", names, meaning, from, ..] if !is_head => {
                    let names = names_in(names);
                    let anchor = match english_anchors.get(glossary.anchors.len()) {
                        Some(anchor) => anchor.clone(),
                        None => format!("term-{}", escape(&names[0].replace(' ', "-"))),
                    };
                    glossary.text += &format!("| <span id=\"{anchor}\"></span>{}\n", &line[1..]);
                    glossary.terms.extend(Term::in_row(&names, &anchor, meaning, from));
                    glossary.anchors.push(anchor);
                }
                _ => glossary.text += &format!("{line}\n"),
            }
        }
        if glossary.terms.is_empty() { None } else { Some(glossary) }
    }

    /// The term that these bold words name, on the page at `path`.
    pub fn term(&self, words: &str, path: &str) -> Option<&Term> {
        let words = words.to_lowercase().replace('\n', " ");
        let singular = words.strip_suffix('s').unwrap_or(&words);
        let chapter = course::number(path);
        self.terms.iter().find(|term| {
            // Another chapter may define the same word to mean something else.
            let is_meant = chapter.is_none_or(|number| term.chapters.contains(&number));
            is_meant && (term.name == words || term.name == singular)
        })
    }
}

/// A row may define several terms: `plugin, profile`, `need (coeffect)` or `投影（projection）`.
fn names_in(cell: &str) -> Vec<String> {
    let cell = cell.to_lowercase().replace(['*', '`', ')', '）'], "");
    cell.split([',', '(', '，', '、', '（']).map(|name| name.trim().into()).collect()
}

impl Term {
    fn in_row(names: &[String], anchor: &str, meaning: &str, from: &str) -> Vec<Term> {
        let words = from.split(|letter: char| !letter.is_alphanumeric());
        let chapters: Vec<u32> = words.filter_map(course::number).collect();
        let mut terms = Vec::new();
        for name in names.iter().filter(|name| !name.is_empty()) {
            terms.push(Term {
                name: name.clone(),
                anchor: anchor.into(),
                meaning: meaning.replace('`', ""),
                chapters: chapters.clone(),
            });
        }
        terms
    }
}
