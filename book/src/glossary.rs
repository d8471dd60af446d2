//! Links the first use of a term in a page to its row in the manual's glossary.

use crate::{course, escape};

/// Many terms are also verbs ("need", "check"). After one of these words, a term is a noun.
const ARTICLES: [&str; 6] = ["a", "an", "the", "each", "every", "its"];

#[derive(Clone, Default)]
pub struct Glossary {
    /// The page that has it, such as `docs/architecture.md`.
    pub page: String,
    terms: Vec<Term>,
}

#[derive(Clone)]
pub struct Term {
    name: String,
    pub anchor: String,
    pub meaning: String,
    /// Before this chapter, the word has only its everyday sense.
    from: u32,
}

impl Glossary {
    /// Reads the table under a heading "Glossary". Returns it, and the page with an anchor a row.
    pub fn find(page: &str, text: &str) -> Option<(Glossary, String)> {
        let (mut terms, mut anchored, mut inside) = (Vec::new(), String::new(), false);
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if line.starts_with('#') {
                inside = line.trim_start_matches('#').trim() == "Glossary";
            }
            let is_rule = |line: &str| line.starts_with("|-");
            let is_heading = is_rule(line) || lines.peek().is_some_and(|next| is_rule(next));
            let cells: Vec<&str> = line.split('|').map(str::trim).collect();
            match cells.as_slice() {
                ["", names, meaning, from, ..] if inside && !is_heading => {
                    let row = Term::in_row(names, meaning, from);
                    let anchor = row.first().map_or("", |term| &term.anchor);
                    anchored += &format!("| <span id=\"{anchor}\"></span>{}\n", &line[1..]);
                    terms.extend(row);
                }
                _ => anchored += &format!("{line}\n"),
            }
        }
        (!terms.is_empty()).then(|| (Glossary { page: page.into(), terms }, anchored))
    }

    pub fn known_in(mut self, chapter: u32) -> Glossary {
        self.terms.retain(|term| term.from <= chapter);
        self
    }

    /// Takes out the terms that `text` uses, each with where it starts and ends.
    pub fn take_uses(&mut self, text: &str, is_bold: bool) -> Vec<(usize, usize, Term)> {
        let text = text.to_ascii_lowercase();
        let mut uses = Vec::new();
        self.terms.retain(|term| {
            for (start, _) in text.match_indices(&term.name) {
                let after = &text[start + term.name.len()..];
                let after = after.strip_prefix('s').unwrap_or(after);
                let word_before =
                    text[..start].strip_suffix(' ').and_then(|s| s.rsplit(' ').next());
                let is_noun = word_before.is_some_and(|word| ARTICLES.contains(&word));
                let goes_on = after.starts_with(|c: char| c.is_alphanumeric() || c == '-');
                if !goes_on && (is_noun || (is_bold && start == 0 && after.is_empty())) {
                    uses.push((start, text.len() - after.len(), term.clone()));
                    return false;
                }
            }
            true
        });
        uses
    }
}

impl Term {
    /// A row may define several terms: `plugin, profile`, or `need (coeffect)`.
    fn in_row(names: &str, meaning: &str, from: &str) -> Vec<Term> {
        let names = names.to_lowercase().replace(['*', '`', ')'], "");
        let names: Vec<&str> = names.split([',', '(']).map(str::trim).collect();
        let anchor = format!("term-{}", escape(&names[0].replace(' ', "-")));
        let from = from.split(|c: char| !c.is_alphanumeric()).find_map(course::number).unwrap_or(0);
        let mut terms = Vec::new();
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            let (anchor, meaning) = (anchor.clone(), meaning.replace('`', ""));
            terms.push(Term { name: name.into(), anchor, meaning, from });
        }
        terms
    }
}
