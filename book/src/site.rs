//! Gathers one edition's pages from the repository, and lists them in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::anchors::{self, Heading};
use crate::chapter::Chapter;
use crate::download::{self, Download};
use crate::edition::Edition;
use crate::furniture::{self, Player};
use crate::glossary::{self, Glossary};
use crate::labels::Labels;
use crate::page::{self, Page, Wanted};
use crate::{Result, course, listing, note};

/// Each `add_` method writes pages, and returns their lines in the table of contents.
/// A page goes by the path of its English file.
pub struct Site<'a> {
    root: &'a Path,
    pages: PathBuf,
    edition: Edition,
    labels: &'static Labels,
    /// The English edition, if this is a translation of it.
    original: Option<&'a Site<'a>>,
    /// The text of the repository's README.
    front: String,
    glossary: Glossary,
    wanted: Wanted,
    /// The pages so far, with their headings.
    written: BTreeMap<String, Vec<Heading>>,
    /// By package name, for each chapter whose demo calls a model.
    players: BTreeMap<String, Player>,
}

impl<'a> Site<'a> {
    pub fn original(root: &'a Path, pages: PathBuf) -> Result<Site<'a>> {
        Site::new(root, Edition::English, pages)
    }

    /// It holds every page that this edition does, even one that no twin links to.
    pub fn translation(&'a self, edition: Edition, pages: PathBuf) -> Result<Site<'a>> {
        let empty = Site::new(self.root, edition, pages)?;
        Ok(Site { original: Some(self), wanted: self.wanted.clone(), ..empty })
    }

    fn new(root: &'a Path, edition: Edition, pages: PathBuf) -> Result<Site<'a>> {
        Ok(Site {
            root,
            pages,
            edition,
            labels: edition.labels(),
            original: None,
            front: edition.read(root, "README.md")?,
            glossary: Glossary::default(),
            wanted: Wanted::default(),
            written: BTreeMap::new(),
            players: BTreeMap::new(),
        })
    }

    pub fn add_all_pages(&mut self, chapters: &[Chapter], download: &Download) -> Result<()> {
        let mut manual = self.markdown_in("docs");
        let english_front = &self.original.unwrap_or(self).front;
        manual.sort_by_key(|path| english_front.rfind(path).unwrap_or(usize::MAX));
        self.glossary = self.find_glossary(&manual)?;
        manual.retain(|path| path != glossary::PAGE);

        // The front page comes first in the book, but it plays a chapter's recording.
        let course = self.add_chapters(chapters)?;
        let contents = [
            self.add_front_page()?,
            self.add_page(download::PAGE, &download.page(self.edition))?,
            course,
            self.add_part(self.labels.stages_part, &self.markdown_in("stages"))?,
            self.add_part(self.labels.manual_part, &manual)?,
            self.add_glossary()?,
            format!("\n# {}\n\n", self.labels.repository_part),
            self.add_linked_pages()?,
            // Apart from their chapters, so that the arrows lead from one chapter to the next.
            self.add_guided_diffs(chapters)?,
            self.add_sources(chapters)?,
            self.add_linked_files()?,
        ];
        self.write("SUMMARY.md", contents.concat())
    }

    fn find_glossary(&self, manual: &[String]) -> Result<Glossary> {
        let anchors = self.original.map_or(Vec::new(), |english| english.glossary.anchors.clone());
        for path in manual {
            let text = self.edition.read(self.root, path)?;
            // Its page may not have been translated.
            for heading in [self.labels.glossary, Edition::English.labels().glossary] {
                if let Some(glossary) = Glossary::find(&text, heading, &anchors) {
                    return Ok(glossary);
                }
            }
        }
        let heading = self.labels.glossary;
        Err(format!("no page in docs/ has a table under the heading \"{heading}\"").into())
    }

    fn add_chapters(&mut self, chapters: &[Chapter]) -> Result<String> {
        let (mut contents, mut part) = (String::new(), self.labels.first_part.to_string());
        for chapter in chapters {
            let own_part = self.part_of(&chapter.folder).unwrap_or_else(|| part.clone());
            if own_part != part || contents.is_empty() {
                contents += &format!("\n# {own_part}\n\n");
            }
            part = own_part;
            contents += &format!("- {}", self.add_chapter(chapter)?);
        }
        Ok(contents)
    }

    fn add_chapter(&mut self, chapter: &Chapter) -> Result<String> {
        let path = format!("{}/README.md", chapter.folder);
        let mut text = self.convert(&path)?;
        if let Some(stepper) = &chapter.stepper {
            let player = Player {
                folder: chapter.folder.clone(),
                title: page::title(&text).unwrap_or(&chapter.folder).into(),
                shows_a_crash: chapter.shows_a_crash,
                stepper: stepper.clone(),
            };
            furniture::add_stepper(&mut text, stepper, self.labels);
            self.players.insert(course::package(&chapter.folder).into(), player);
        }
        self.add_page(&path, &furniture::with_tabs(&text, "index.md", self.labels))
    }

    /// The heading of the README's table that lists a chapter.
    fn part_of(&self, chapter: &str) -> Option<String> {
        let mut heading = "";
        for line in self.front.lines() {
            if line.starts_with("##") {
                heading = line.trim_start_matches('#').trim();
            }
            let first_cell = line.strip_prefix('|').and_then(|row| row.split('|').next());
            if first_cell.is_some_and(|cell| cell.contains(&format!("]({chapter}"))) {
                return Some(heading.into());
            }
        }
        None
    }

    /// The README, which plays the first demo that it tells you to run.
    fn add_front_page(&mut self) -> Result<String> {
        let mut text = self.convert("README.md")?;
        let commands = self.front.lines().filter(|line| line.contains("--demo"));
        let named =
            commands.flat_map(str::split_whitespace).find_map(|word| self.players.get(word));
        if let Some(player) = named.or(self.players.values().next()) {
            furniture::add_player(&mut text, player, self.labels);
        }
        let links =
            [(self.labels.get_the_code, download::PAGE), (self.labels.glossary, glossary::PAGE)];
        let text = furniture::with_links_below_title(&text, &links, "index.md");
        self.add_page("README.md", &text)
    }

    fn add_part(&mut self, title: &str, paths: &[String]) -> Result<String> {
        let mut contents = format!("\n# {title}\n\n");
        for path in paths {
            let text = self.convert(path)?;
            contents += &format!("- {}", self.add_page(path, &text)?);
        }
        Ok(contents)
    }

    fn add_glossary(&mut self) -> Result<String> {
        let text = format!("# {}\n\n{}", self.labels.glossary, self.glossary.text);
        let text = self.page(glossary::PAGE).convert(&text);
        Ok(format!("- {}", self.add_page(glossary::PAGE, &text)?))
    }

    fn add_linked_pages(&mut self) -> Result<String> {
        let mut contents = String::new();
        while let Some(path) = self.next_linked_page() {
            let text = self.convert(&path)?;
            contents += &format!("- {}", self.add_page(&path, &text)?);
        }
        Ok(contents)
    }

    fn next_linked_page(&self) -> Option<String> {
        self.wanted.pages.iter().find(|path| !self.written.contains_key(*path)).cloned()
    }

    fn add_guided_diffs(&mut self, chapters: &[Chapter]) -> Result<String> {
        let mut contents = format!("- [{}]()\n", self.labels.guided_diffs);
        for Chapter { folder, diff, .. } in chapters {
            let about = self.labels.about_guided_diff.replace("{chapter}", course::package(folder));
            let text = format!("{about}\n\n{}", diff.show(self.labels));
            contents += &self.add_code_page(folder, "diff.md", self.labels.guided_diff, &text)?;
        }
        Ok(contents)
    }

    fn add_sources(&mut self, chapters: &[Chapter]) -> Result<String> {
        let mut contents = format!("- [{}]()\n", self.labels.sources);
        for Chapter { folder, .. } in chapters {
            let mut files = self.files_in(folder);
            files.retain(|file| *file != format!("{folder}/README.md"));
            let text = listing::files(self.root, &format!("{folder}/"), &files, self.labels)?;
            contents += &self.add_code_page(folder, "sources.md", self.labels.sources, &text)?;
        }
        Ok(contents)
    }

    fn add_code_page(
        &mut self,
        chapter: &str,
        file: &str,
        kind: &str,
        text: &str,
    ) -> Result<String> {
        let title = self.labels.code_page_title.replace("{chapter}", course::package(chapter));
        let text = format!("# {}\n\n{text}", title.replace("{kind}", kind));
        let text = furniture::with_tabs(&text, file, self.labels);
        Ok(format!("  - {}", self.add_page(&format!("{chapter}/{file}"), &text)?))
    }

    fn add_linked_files(&mut self) -> Result<String> {
        for image in &self.wanted.images {
            self.write(image, fs::read(self.root.join(image))?)?;
        }
        let files: Vec<String> = self.wanted.files.iter().cloned().collect();
        let files = listing::files(self.root, "", &files, self.labels)?;
        let (title, about) = (self.labels.other_files, self.labels.about_other_files);
        let entry = self.add_page("files.md", &format!("# {title}\n\n{about}\n\n{files}"))?;
        Ok(format!("- {entry}"))
    }

    fn add_page(&mut self, path: &str, text: &str) -> Result<String> {
        let title = page::title(text).ok_or(format!("{path} must start with `# ` and a title"))?;
        self.written.insert(path.into(), anchors::headings(text));
        self.write(&page::place(path), self.with_english_anchors(path, text))?;
        Ok(format!("[{title}]({})\n", page::place(path)))
    }

    /// A twin that has fallen behind is no reason to build no book.
    fn with_english_anchors(&self, path: &str, text: &str) -> String {
        let Some(english) = self.original.and_then(|site| site.written.get(path)) else {
            return text.into();
        };
        anchors::with_english(text, english).unwrap_or_else(|| {
            note(&format!("warning: {path} and its twin differ in their headings"));
            text.into()
        })
    }

    fn convert(&mut self, path: &str) -> Result<String> {
        let text = self.edition.read(self.root, path)?;
        let text = self.page(path).convert(&text);
        if self.edition.lacks(self.root, path) {
            return Ok(furniture::with_notice(&text, self.labels.untranslated));
        }
        Ok(text)
    }

    fn page<'b>(&'b mut self, path: &'b str) -> Page<'b> {
        let (root, edition) = (self.root, self.edition);
        Page { root, edition, path, glossary: &self.glossary, wanted: &mut self.wanted }
    }

    /// An index comes before the pages beside it.
    fn markdown_in(&self, folder: &str) -> Vec<String> {
        let mut paths = self.files_in(folder);
        paths.retain(|path| path.ends_with(".md") && path.matches('/').count() == 1);
        // By number, so that a tenth stage follows the ninth.
        paths.sort_by_key(|path| (!path.ends_with("README.md"), number_in(path)));
        paths
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let files = course::public_files(&self.root.join(folder));
        let paths = files.iter().filter_map(|file| file.strip_prefix(self.root).ok());
        paths.map(|path| path.to_string_lossy().into()).collect()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.pages.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.pages))?;
        Ok(fs::write(path, content)?)
    }
}

/// 10, for `stages/10-limits.md`.
fn number_in(path: &str) -> Option<u32> {
    path.split(['/', '-']).nth(1)?.parse().ok()
}
