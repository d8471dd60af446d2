//! Turns one of the repository's Markdown files into a page of the book, by editing it in places.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::glossary::Glossary;
use crate::{course, escape, note};

/// What the pages so far link to, and the book must therefore hold. Paths are from the root.
#[derive(Default)]
pub struct Wanted {
    pub pages: BTreeSet<String>,
    pub files: BTreeSet<String>,
    pub images: BTreeSet<String>,
}

pub struct Page<'a> {
    pub root: &'a Path,
    pub path: &'a str,
    pub wanted: &'a mut Wanted,
}

/// Where a file's page is in the book's source.
pub fn place(path: &str) -> String {
    path.strip_suffix("README.md").map_or(path.into(), |folder| format!("{folder}index.md"))
}

pub fn title(text: &str) -> &str {
    text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or("Untitled")
}

/// Where each heading, paragraph, table and fence of a Markdown file is.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut end) = (Vec::new(), 0);
    for (_, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if range.start >= end {
            end = range.end;
            blocks.push(range);
        }
    }
    blocks
}

impl Page<'_> {
    pub fn convert(&mut self, text: &str, mut glossary: Glossary) -> String {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let parser = Parser::new_ext(text, Options::ENABLE_TABLES);
        for (_, definition) in parser.reference_definitions().iter() {
            edits.extend(self.relink(text, definition.span.clone(), &definition.dest));
        }
        let mut open: Vec<TagEnd> = Vec::new();
        for (event, range) in parser.into_offset_iter() {
            match &event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    edits.extend(self.relink(text, range, dest_url));
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind)))
                    if &**kind == "mermaid" =>
                {
                    edits.push((range.clone(), diagram(&text[range])));
                }
                Event::Html(html) => edits.extend(self.caption(html).map(|new| (range, new))),
                Event::Text(_) if is_prose(&open) => {
                    edits.extend(self.link_terms(text, range, &open, &mut glossary));
                }
                _ => {}
            }
            match event {
                Event::Start(tag) => open.push(tag.to_end()),
                Event::End(_) => _ = open.pop(),
                _ => {}
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        let (mut converted, mut done) = (String::new(), 0);
        for (range, new) in edits {
            if range.start >= done {
                converted += &text[done..range.start];
                converted += &new;
                done = range.end;
            }
        }
        converted + &text[done..]
    }

    fn relink(
        &mut self,
        text: &str,
        link: Range<usize>,
        to: &str,
    ) -> Option<(Range<usize>, String)> {
        let address = self.address(to)?;
        // A link by label has no target in its text. Its definition is edited instead.
        let source = &text[link.clone()];
        let before = ["](", "]: "].iter().find_map(|mark| {
            source.rfind(&format!("{mark}{to}")).map(|position| position + mark.len())
        })?;
        let start = link.start + before;
        Some((start..start + to.len(), address))
    }

    /// An excerpt's comment, `<!-- from src/agent.rs -->`, becomes a link to its file.
    fn caption(&mut self, html: &str) -> Option<String> {
        let file = html.trim().strip_prefix("<!-- from ")?.strip_suffix(" -->")?;
        let address = self.address(file)?;
        Some(format!("<div class=\"from\">\n\n[`{file}`]({address})\n\n</div>\n\n"))
    }

    fn link_terms(
        &self,
        text: &str,
        range: Range<usize>,
        open: &[TagEnd],
        glossary: &mut Glossary,
    ) -> Vec<(Range<usize>, String)> {
        let page = self.up() + &place(&glossary.page).replace(".md", ".html");
        let mut edits = Vec::new();
        let is_bold = open.contains(&TagEnd::Strong);
        for (start, end, term) in glossary.take_uses(&text[range.clone()], is_bold) {
            let word = range.start + start..range.start + end;
            let (anchor, meaning) = (term.anchor, escape(&term.meaning));
            let link = format!("<a class=\"term\" href=\"{page}#{anchor}\" title=\"{meaning}\">");
            edits.push((word.clone(), format!("{link}{}</a>", &text[word])));
        }
        edits
    }

    /// Where a link within the repository leads in the book.
    fn address(&mut self, target: &str) -> Option<String> {
        if target.contains(':') || target.starts_with('#') {
            return None;
        }
        let (name, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
        let from = if name.starts_with('/') { self.root.into() } else { self.root.join(self.path) };
        let folder = if from.is_dir() { &from } else { from.parent()? };
        let Ok(mut found) = folder.join(name.trim_start_matches('/')).canonicalize() else {
            note(&format!("warning: {} links to {target}, which does not exist", self.path));
            return None;
        };
        if found.join("README.md").is_file() {
            found.push("README.md");
        }
        // A folder stands for its files, and the link leads to the first.
        let files = if found.is_dir() { course::public_files(&found) } else { vec![found] };
        let mut addresses = Vec::new();
        for file in files {
            addresses.push(self.include(file.strip_prefix(self.root).ok()?.to_str()?, anchor));
        }
        Some(self.up() + addresses.first()?)
    }

    fn include(&mut self, path: &str, anchor: &str) -> String {
        match (path.rsplit('.').next(), path.split_once('/')) {
            (Some("md"), _) => {
                self.wanted.pages.insert(path.into());
                place(path) + anchor
            }
            (Some("png" | "svg" | "gif" | "jpg"), _) => {
                self.wanted.images.insert(path.into());
                path.into()
            }
            (_, Some((folder, name))) if course::number(folder).is_some() => {
                format!("{folder}/sources.md#{name}")
            }
            _ => {
                self.wanted.files.insert(path.into());
                format!("files.md#{path}")
            }
        }
    }

    /// The way from this page to the top of the book.
    fn up(&self) -> String {
        "../".repeat(self.path.matches('/').count())
    }
}

fn is_prose(open: &[TagEnd]) -> bool {
    let allows_links = |tag: &TagEnd| {
        matches!(tag, TagEnd::Paragraph | TagEnd::Strong | TagEnd::List(_) | TagEnd::Item)
    };
    open.iter().all(allows_links)
}

fn diagram(fence: &str) -> String {
    let lines: Vec<&str> = fence.lines().filter(|line| !line.trim().starts_with("```")).collect();
    format!("<pre class=\"mermaid\" tabindex=\"0\">{}</pre>", escape(&lines.join("\n")))
}
