//! Turns one of the repository's Markdown files into a page of the book, by editing it in places.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::edition::{self, Edition};
use crate::glossary::{self, Glossary};
use crate::{course, escape, excerpt, note};

/// `web/search.js` passes over the text between these marks.
pub const UNSEARCHED_START: &str = "<span hidden>⟦</span>";
pub const UNSEARCHED_END: &str = "<span hidden>⟧</span>";

/// What the pages so far link to, and the book must therefore hold. Paths are from the root.
#[derive(Clone, Default)]
pub struct Wanted {
    pub pages: BTreeSet<String>,
    pub files: BTreeSet<String>,
    pub images: BTreeSet<String>,
}

pub struct Page<'a> {
    pub root: &'a Path,
    pub edition: Edition,
    /// That of the English file, in either edition.
    pub path: &'a str,
    pub glossary: &'a Glossary,
    pub wanted: &'a mut Wanted,
}

/// Where a file's page is in the book's source.
pub fn place(path: &str) -> String {
    path.strip_suffix("README.md").map_or(path.into(), |folder| format!("{folder}index.md"))
}

pub fn title(text: &str) -> Option<&str> {
    text.lines().next()?.strip_prefix("# ")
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
    pub fn convert(&mut self, text: &str) -> String {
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
                Event::Html(html) => {
                    let caption = self.caption(html, &text[range.end..]);
                    edits.push((range.clone(), caption.unwrap_or(unsearched_folds(&text[range]))));
                }
                Event::Start(Tag::Strong) if is_prose(&open) => {
                    edits.extend(self.link_term(text, range));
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

    /// An excerpt's comment, `<!-- from src/agent.rs -->`, becomes a link to its lines in that file.
    fn caption(&mut self, html: &str, text_below: &str) -> Option<String> {
        let file = html.trim().strip_prefix("<!-- from ")?.strip_suffix(" -->")?;
        let mut address = self.address(file)?;
        let source = course::read(&self.find(file)?).ok()?;
        if let Some(lines) = excerpt::lines_shown(text_below, &source) {
            address = address.replacen(".md#", &format!(".html?lines={lines}#"), 1);
        }
        Some(format!("<div class=\"from\">\n\n[`{file}`]({address})\n\n</div>\n\n"))
    }

    /// A page marks a term by making it bold. Elsewhere the word may have its everyday sense.
    fn link_term(&self, text: &str, bold: Range<usize>) -> Option<(Range<usize>, String)> {
        let words = text[bold.clone()].trim_matches(['*', '_']);
        let term = self.glossary.term(words, self.path)?;
        let page = self.up() + &glossary::PAGE.replace(".md", ".html");
        let (anchor, meaning) = (&term.anchor, escape(&term.meaning));
        let link = format!("<a class=\"term\" href=\"{page}#{anchor}\" title=\"{meaning}\">");
        // With asterisks, Markdown would not see bold between a letter and a tag.
        Some((bold, format!("<strong>{link}{words}</a></strong>")))
    }

    /// The file or folder that a link names.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let page = self.root.join(self.path);
        let folder = if name.starts_with('/') { self.root } else { page.parent()? };
        folder.join(name.trim_start_matches('/')).canonicalize().ok()
    }

    /// Where a link within the repository leads in the book.
    fn address(&mut self, target: &str) -> Option<String> {
        if target.contains(':') || target.starts_with('#') {
            return None;
        }
        let (name, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
        let Some(mut found) = self.find(&edition::english_name(name)) else {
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
        // An English page that names a twin means the Chinese text.
        let crosses = self.edition == Edition::English && edition::is_twin(name);
        let folder = if crosses { Edition::Chinese.folder() } else { "" };
        Some(self.up() + folder + addresses.first()?)
    }

    fn include(&mut self, path: &str, anchor: &str) -> String {
        // Markdown with no title, such as a task for the model, is shown as a file.
        let has_title =
            || course::read(&self.root.join(path)).is_ok_and(|text| title(&text).is_some());
        match (path.rsplit('.').next(), path.split_once('/')) {
            (Some("md"), _) if has_title() => {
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

    /// The way from this page to the top of its edition.
    fn up(&self) -> String {
        "../".repeat(self.path.matches('/').count())
    }
}

fn is_prose(open: &[TagEnd]) -> bool {
    let allows_links = |tag: &TagEnd| {
        matches!(tag, TagEnd::Paragraph | TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item)
    };
    open.iter().all(allows_links)
}

/// What a page folds away, such as an exercise's answer, must not show in a search.
fn unsearched_folds(html: &str) -> String {
    html.replace("<summary>", &format!("<summary>{UNSEARCHED_START}"))
        .replace("</details>", &format!("</details>{UNSEARCHED_END}"))
}

/// `web/diagrams.js` draws it. In an attribute, its source stays out of the search.
fn diagram(fence: &str) -> String {
    let lines: Vec<&str> = fence.lines().filter(|line| !line.trim().starts_with("```")).collect();
    let source = escape(&lines.join("\n")).replace('\n', "&#10;");
    format!("<pre class=\"diagram\" data-source=\"{source}\"></pre>")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(edition: Edition, path: &str, text: &str) -> String {
        let english =
            "## G\n| Term | Meaning | From |\n|---|---|---|\n| job | Runs on | s12, s16 |";
        let mut glossary = Glossary::find(english, "G", &[]).unwrap_or_default();
        if edition == Edition::Chinese {
            let chinese = "## G\n| 后台任务（job）、agent | 在后台运行 | s12、s16 |";
            glossary = Glossary::find(chinese, "G", &glossary.anchors).unwrap_or_default();
        }
        let root = &Path::new("..").canonicalize().unwrap_or_default();
        let wanted = &mut Wanted::default();
        Page { root, edition, path, glossary: &glossary, wanted }.convert(text)
    }

    fn linked_terms(path: &str, text: &str) -> usize {
        converted(Edition::English, path, text).matches("#term-job").count()
    }

    #[test]
    fn a_chinese_term_leads_to_the_anchor_of_its_english_row() {
        let text = "**后台任务**（job）由 **agent** 启动。**后台**不是术语。";
        let page = converted(Edition::Chinese, "s16_team/README.md", text);
        assert_eq!(page.matches("#term-job").count(), 2, "{page}");
    }

    #[test]
    fn a_link_to_a_twin_leads_to_the_chinese_edition() {
        let link = |edition| converted(edition, "docs/book.md", "[a](../README.zh.md#章节)");
        assert_eq!(link(Edition::Chinese), "[a](../index.md#章节)");
        assert_eq!(link(Edition::English), "[a](../zh/index.md#章节)");
    }

    #[test]
    fn a_term_is_linked_only_in_bold_and_only_in_a_chapter_that_defines_it() {
        assert_eq!(linked_terms("s12_jobs/README.md", "A **job** did its job. **A good job.**"), 1);
        assert_eq!(linked_terms("s16_team/README.md", "**Jobs** run on."), 1);
        assert_eq!(linked_terms("s20_other/README.md", "A **job** is paid work."), 0);
        assert_eq!(linked_terms("stages/1-first.md", "The job is a **job**."), 1);
    }
}
