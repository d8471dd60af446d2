//! A Markdown file, split into prose and fenced blocks.

use std::ops::Range;
use std::path::{Path, PathBuf};

use tests::{Chapter, all_with_prologue, each_from, root};

use crate::{files, twins};

pub struct Page {
    pub path: PathBuf,
    pub text: String,
    /// The lines outside fences, numbered from 1.
    pub prose: Vec<(usize, String)>,
    pub fences: Vec<Fence>,
}

pub struct Fence {
    /// Where it stands among the page's lines, from 0, with both of its rows of backticks.
    pub span: Range<usize>,
    pub language: String,
    /// The words of the `<!-- comment -->` before it, if there is one.
    pub marker: String,
    pub lines: Vec<String>,
}

impl Page {
    pub fn read(path: &Path) -> Page {
        Page::parse(path, &files::read(path))
    }

    pub fn parse(path: &Path, text: &str) -> Page {
        let (mut prose, mut fences) = (Vec::new(), Vec::new());
        let mut marker = "";
        let mut lines = text.lines().enumerate();
        while let Some((first, line)) = lines.next() {
            let bare = unindented(line);
            let language = bare.trim_start_matches('`');
            let backticks = &bare[..bare.len() - language.len()];
            if backticks.len() < 3 || language.contains('`') {
                prose.push((first + 1, line.to_string()));
                if !bare.is_empty() {
                    marker = comment(bare).unwrap_or_default();
                }
                continue;
            }
            let indent = &line[..line.find('`').unwrap()];
            let mut inside = Vec::new();
            for (_, line) in lines.by_ref() {
                let bare = unindented(line);
                if bare.starts_with(backticks) && bare.trim_matches('`').is_empty() {
                    break;
                }
                let line = line
                    .strip_prefix(indent)
                    .or(line.strip_prefix(indent.trim_end()))
                    .unwrap_or(line);
                inside.push(line.trim_end().to_string());
            }
            fences.push(Fence {
                span: first..first + inside.len() + 2,
                language: language.trim().split([',', ' ']).next().unwrap().into(),
                marker: std::mem::take(&mut marker).into(),
                lines: inside,
            });
        }
        Page { path: path.into(), text: text.into(), prose, fences }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    pub fn chapter(&self) -> Option<&'static Chapter> {
        all_with_prologue().iter().find(|chapter| self.path.starts_with(&chapter.folder))
    }

    pub fn fault(&self, line: usize, what: &str) -> String {
        format!("{}:{line}: {what}", files::shown(&self.path))
    }
}

/// Without the indentation of a list or the marks of a quotation.
fn unindented(line: &str) -> &str {
    line.trim_start_matches([' ', '>']).trim_end()
}

fn comment(line: &str) -> Option<&str> {
    Some(line.strip_prefix("<!--")?.strip_suffix("-->")?.trim())
}

/// Without the Chinese pages that say that they are behind, whose code may be old.
pub fn every_page() -> Vec<Page> {
    let mut paths = files::below(&root());
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    let pages = paths.iter().map(|path| Page::read(path));
    pages
        .filter(|page| twins::is_english(&page.path) || !twins::is_marked_behind(&page.text))
        .collect()
}

/// Every page, or only the pages of the chapters that `CHAPTERS` names.
pub fn selected_pages() -> Vec<Page> {
    let (chapters, mut pages) = (each_from(0).collect::<Vec<_>>(), every_page());
    if chapters.len() < all_with_prologue().len() {
        pages.retain(|page| page.chapter().is_some_and(|chapter| chapters.contains(&chapter)));
    }
    pages
}

/// Where the lines of `run` first stand together in `lines`.
pub fn position_of<T: PartialEq>(run: &[T], lines: &[T]) -> Option<usize> {
    (0..=lines.len()).find(|&start| lines[start..].starts_with(run))
}
