//! Gathers the book's pages from the repository into `target/book-source`, and lists them in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::furniture::{self, Player};
use crate::glossary::{self, Glossary};
use crate::labels::{ENGLISH, Labels};
use crate::page::{self, Page, Wanted};
use crate::{Result, course, demo, download, listing, mdbook, note};

pub fn build(root: &Path) -> Result<()> {
    let root = root.canonicalize()?;
    let source = root.join("target/book-source");
    if source.exists() {
        fs::remove_dir_all(&source)?;
    }
    let mut site = Site {
        pages: source.join("src"),
        labels: &ENGLISH,
        front: course::read(&root.join("README.md"))?,
        root,
        glossary: Glossary::default(),
        wanted: Wanted::default(),
        written: Vec::new(),
        players: BTreeMap::new(),
    };
    site.add_all_pages()?;
    mdbook::run(&site.root, &source, site.labels)
}

/// Each `add_` method writes pages, and returns their lines in the table of contents.
struct Site {
    root: PathBuf,
    pages: PathBuf,
    labels: &'static Labels,
    /// The text of the repository's README.
    front: String,
    glossary: Glossary,
    wanted: Wanted,
    written: Vec<String>,
    /// By package name, for each chapter whose demo calls a model.
    players: BTreeMap<String, Player>,
}

impl Site {
    fn add_all_pages(&mut self) -> Result<()> {
        let chapters = course::chapters(&self.root)?;
        let mut manual = self.markdown_in("docs");
        manual.sort_by_key(|path| self.front.rfind(path).unwrap_or(usize::MAX));
        self.glossary = self.find_glossary(&manual)?;
        manual.retain(|path| path != glossary::PAGE);

        // The front page comes first in the book, but it plays a chapter's recording.
        let course = self.add_chapters(&chapters)?;
        let contents = [
            self.add_front_pages()?,
            course,
            self.add_part(self.labels.stages_part, &self.markdown_in("stages"))?,
            self.add_part(self.labels.manual_part, &manual)?,
            self.add_glossary()?,
            format!("\n# {}\n\n", self.labels.repository_part),
            self.add_linked_pages()?,
            // Apart from their chapters, so that the arrows lead from one chapter to the next.
            self.add_guided_diffs(&chapters)?,
            self.add_sources(&chapters)?,
            self.add_linked_files()?,
        ];
        self.write("SUMMARY.md", contents.concat())
    }

    fn find_glossary(&self, manual: &[String]) -> Result<Glossary> {
        let heading = self.labels.glossary;
        for path in manual {
            if let Some(glossary) = Glossary::find(&self.read(path)?, heading) {
                return Ok(glossary);
            }
        }
        Err(format!("no page in docs/ has a table under the heading \"{heading}\"").into())
    }

    fn add_chapters(&mut self, chapters: &[String]) -> Result<String> {
        let programs = course::build(&self.root, chapters)?;
        let (mut contents, mut part) = (String::new(), self.labels.first_part.to_string());
        for (chapter, program) in chapters.iter().zip(&programs) {
            note(&format!("recording {chapter}"));
            let own_part = self.part_of(chapter).unwrap_or_else(|| part.clone());
            if own_part != part || contents.is_empty() {
                contents += &format!("\n# {own_part}\n\n");
            }
            part = own_part;
            contents += &format!("- {}", self.add_chapter(chapter, program)?);
        }
        Ok(contents)
    }

    fn add_chapter(&mut self, chapter: &str, program: &Path) -> Result<String> {
        let path = format!("{chapter}/README.md");
        let mut text = self.convert(&path)?;
        let recording = demo::record(program)?;
        if recording.has_requests() {
            let player = Player {
                folder: chapter.into(),
                title: page::title(&text).unwrap_or(chapter).into(),
                shows_a_crash: recording.has_cut(),
                stepper: recording.into_html(),
            };
            furniture::add_stepper(&mut text, &player.stepper, self.labels);
            self.players.insert(course::package(chapter).into(), player);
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

    /// The README, which plays the first demo that it tells you to run, and how to get the code.
    fn add_front_pages(&mut self) -> Result<String> {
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
        let front = self.add_page("README.md", &text)?;

        let offer = download::offer(&self.root, &self.pages, self.labels)?;
        Ok(front + &self.add_page(download::PAGE, &offer)?)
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
        while let Some(path) = self.wanted.pages.pop_first() {
            if !self.written.contains(&path) {
                let text = self.convert(&path)?;
                contents += &format!("- {}", self.add_page(&path, &text)?);
            }
        }
        Ok(contents)
    }

    fn add_guided_diffs(&mut self, chapters: &[String]) -> Result<String> {
        let mut contents = format!("- [{}]()\n", self.labels.guided_diffs);
        for chapter in chapters {
            let about =
                self.labels.about_guided_diff.replace("{chapter}", course::package(chapter));
            let diff = listing::guided_diff(&self.root, chapter, self.labels)?;
            let text = format!("{about}\n\n{diff}");
            contents += &self.add_code_page(chapter, "diff.md", self.labels.guided_diff, &text)?;
        }
        Ok(contents)
    }

    fn add_sources(&mut self, chapters: &[String]) -> Result<String> {
        let mut contents = format!("- [{}]()\n", self.labels.sources);
        for chapter in chapters {
            let mut files = self.files_in(chapter);
            files.retain(|file| *file != format!("{chapter}/README.md"));
            let text = listing::files(&self.root, &format!("{chapter}/"), &files, self.labels)?;
            contents += &self.add_code_page(chapter, "sources.md", self.labels.sources, &text)?;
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
        let text = format!("# {}: {kind}\n\n{text}", course::package(chapter));
        let text = furniture::with_tabs(&text, file, self.labels);
        Ok(format!("  - {}", self.add_page(&format!("{chapter}/{file}"), &text)?))
    }

    fn add_linked_files(&mut self) -> Result<String> {
        for image in &self.wanted.images {
            self.write(image, fs::read(self.root.join(image))?)?;
        }
        let files: Vec<String> = self.wanted.files.iter().cloned().collect();
        let files = listing::files(&self.root, "", &files, self.labels)?;
        let (title, about) = (self.labels.other_files, self.labels.about_other_files);
        let entry = self.add_page("files.md", &format!("# {title}\n\n{about}\n\n{files}"))?;
        Ok(format!("- {entry}"))
    }

    fn add_page(&mut self, path: &str, text: &str) -> Result<String> {
        let title = page::title(text).ok_or(format!("{path} must start with `# ` and a title"))?;
        self.written.push(path.into());
        self.write(&page::place(path), text)?;
        Ok(format!("[{title}]({})\n", page::place(path)))
    }

    fn convert(&mut self, path: &str) -> Result<String> {
        let text = self.read(path)?;
        Ok(self.page(path).convert(&text))
    }

    fn page<'a>(&'a mut self, path: &'a str) -> Page<'a> {
        Page { root: &self.root, path, glossary: &self.glossary, wanted: &mut self.wanted }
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
        let paths = files.iter().filter_map(|file| file.strip_prefix(&self.root).ok());
        paths.map(|path| path.to_string_lossy().into()).collect()
    }

    fn read(&self, path: &str) -> Result<String> {
        course::read(&self.root.join(path))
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
