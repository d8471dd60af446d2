//! The book's two editions, and which of the repository's files each of them shows.

use std::path::Path;

use crate::labels::{self, Labels};
use crate::{Result, course};

/// `NAME.zh.md` is the Chinese twin of `NAME.md`.
const TWIN_ENDING: &str = ".zh.md";

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    English,
    Chinese,
}

impl Edition {
    /// As HTML names it. The web scripts choose their labels by it.
    pub fn language(self) -> &'static str {
        match self {
            Edition::English => "en",
            Edition::Chinese => "zh-CN",
        }
    }

    pub fn labels(self) -> &'static Labels {
        match self {
            Edition::English => &labels::ENGLISH,
            Edition::Chinese => &labels::CHINESE,
        }
    }

    /// The way from the top of the site to the top of this edition.
    pub fn folder(self) -> &'static str {
        match self {
            Edition::English => "",
            Edition::Chinese => "zh/",
        }
    }

    /// The way back.
    pub fn up(self) -> String {
        "../".repeat(self.folder().matches('/').count())
    }

    /// Whether this edition must make do with the English text of a page.
    pub fn lacks(self, root: &Path, path: &str) -> bool {
        self == Edition::Chinese && !root.join(twin_of(path)).exists()
    }

    /// The text of the page whose English file is at `path`.
    pub fn read(self, root: &Path, path: &str) -> Result<String> {
        let has_twin = self == Edition::Chinese && !self.lacks(root, path);
        let file = if has_twin { twin_of(path) } else { path.into() };
        Ok(without_language_link(&course::read(&root.join(file))?))
    }
}

pub fn is_twin(path: &str) -> bool {
    path.ends_with(TWIN_ENDING)
}

/// In the book, a twin goes by the name of its English page.
pub fn english_name(path: &str) -> String {
    path.strip_suffix(TWIN_ENDING).map_or(path.into(), |name| format!("{name}.md"))
}

fn twin_of(path: &str) -> String {
    path.trim_end_matches(".md").to_string() + TWIN_ENDING
}

/// A page's third line links to its twin. The book has a switch of its own.
fn without_language_link(text: &str) -> String {
    let is_link = |line: &str| line.starts_with("[中文](") || line.starts_with("[English](");
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    if lines.get(2).is_some_and(|line| is_link(line)) {
        lines.drain(1..=2);
    }
    lines.concat()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_page_is_read_in_its_language_if_it_can_be_and_without_the_link_to_its_twin() -> Result<()>
    {
        let folder = tempfile::tempdir()?;
        let root = folder.path();
        fs::write(root.join("a.md"), "# A\n\n[中文](a.zh.md)\n\nText.\n")?;
        fs::write(root.join("a.zh.md"), "# 甲\n\n[English](a.md)\n\n正文。\n")?;
        fs::write(root.join("b.md"), "# B\n\n[A](a.md) is first.\n")?;
        assert_eq!(Edition::English.read(root, "a.md")?, "# A\n\nText.\n");
        assert_eq!(Edition::Chinese.read(root, "a.md")?, "# 甲\n\n正文。\n");
        assert_eq!(Edition::Chinese.read(root, "b.md")?, "# B\n\n[A](a.md) is first.\n");
        Ok(())
    }
}
