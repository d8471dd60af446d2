//! Gathers the book's pages from the repository into `target/book-source`, and runs mdBook on them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::glossary::Glossary;
use crate::page::{self, Page, Wanted};
use crate::{Result, course, demo, listing, note};

const STEPPER_HEADING: &str = "\
## Step through the demo

This is a recording of the demo, stopped at each request to the model. Yellow marks what is new.";

pub fn build(root: &Path) -> Result<()> {
    let root = root.canonicalize()?;
    let source = root.join("target/book-source");
    if source.exists() {
        fs::remove_dir_all(&source)?;
    }
    let chapters = course::chapters(&root)?;
    let programs = course::build(&root, &chapters)?;
    let mut site = Site { root, pages: source.join("src"), ..Site::default() };
    site.front = site.read("README.md")?;
    let mut manual = site.markdown_in("docs");
    manual.sort_by_key(|path| site.front.rfind(path).unwrap_or(usize::MAX));
    site.find_glossary(&manual)?;

    for (chapter, program) in chapters.iter().zip(&programs) {
        note(&format!("recording {chapter}"));
        site.add_chapter(chapter, program)?;
    }
    let contents = site.add_front_page()? + &site.contents + &site.add_other_pages(manual)?;
    site.write("SUMMARY.md", &contents)?;
    for image in &site.wanted.images {
        site.write(image, fs::read(site.root.join(image))?)?;
    }
    run_mdbook(&site.root, &source)
}

#[derive(Default)]
struct Site {
    root: PathBuf,
    pages: PathBuf,
    /// The text of the repository's README.
    front: String,
    glossary: Glossary,
    glossary_text: String,
    wanted: Wanted,
    written: Vec<String>,
    /// The chapters' lines in the table of contents, and the part that the latest is in.
    contents: String,
    part: String,
    /// By package name, for each chapter whose demo calls a model.
    steppers: BTreeMap<String, String>,
}

impl Site {
    fn find_glossary(&mut self, manual: &[String]) -> Result<()> {
        for path in manual {
            if let Some(found) = Glossary::find(path, &self.read(path)?) {
                (self.glossary, self.glossary_text) = found;
                return Ok(());
            }
        }
        Err("no page in docs/ has a table under the heading \"Glossary\"".into())
    }

    fn add_chapter(&mut self, chapter: &str, program: &Path) -> Result<()> {
        let (path, name) = (format!("{chapter}/README.md"), course::package(chapter));
        let mut text = self.convert(&path)?;
        let recording = demo::record(program)?;
        if recording.has_requests() {
            let stepper = recording.into_html();
            text.insert_str(
                stepper_position(&text),
                &format!("{STEPPER_HEADING}\n\n{stepper}\n\n"),
            );
            self.steppers.insert(name.into(), stepper);
        }
        let part = self.part_of(chapter);
        if part != self.part {
            self.contents += &format!("\n# {part}\n\n");
            self.part = part;
        }
        let entry = self.add_page(&path, &with_tabs(&text, "index.md"))?;
        self.contents += &format!(
            "- {entry}  - [{name}: Guided diff]({chapter}/diff.md)\n  - [{name}: Sources]({chapter}/sources.md)\n"
        );

        let diff = listing::guided_diff(&self.root, chapter)?;
        let diff = format!("# {name}: Guided diff\n\nAs `scripts/diff {name}` shows it.\n\n{diff}");
        self.write(&format!("{chapter}/diff.md"), with_tabs(&diff, "diff.md"))?;
        let mut files = self.files_in(chapter);
        files.retain(|file| *file != path);
        let sources = listing::files(&self.root, &format!("{chapter}/"), &files)?;
        let sources = format!("# {name}: Sources\n\n{sources}");
        self.write(&format!("{chapter}/sources.md"), with_tabs(&sources, "sources.md"))
    }

    /// The heading of the README's table that lists a chapter.
    fn part_of(&self, chapter: &str) -> String {
        let mut heading = "";
        for line in self.front.lines() {
            if line.starts_with("##") {
                heading = line.trim_start_matches('#').trim();
            }
            let first_cell = line.strip_prefix('|').and_then(|row| row.split('|').next());
            if first_cell.is_some_and(|cell| cell.contains(&format!("]({chapter}"))) {
                return heading.into();
            }
        }
        if self.part.is_empty() { "Prologue".into() } else { self.part.clone() }
    }

    /// After its opening paragraph, the front page plays the first demo that it tells you to run.
    fn add_front_page(&mut self) -> Result<String> {
        let mut text = self.convert("README.md")?;
        let mut commands = self.front.lines().filter(|line| line.contains("--demo"));
        let demo = commands
            .find_map(|line| line.split(' ').find_map(|word| self.steppers.get_key_value(word)));
        if let Some((name, stepper)) = demo.or(self.steppers.first_key_value()) {
            let mut blocks = page::blocks(&text).into_iter();
            let opening = blocks.find(|block| !text[block.clone()].starts_with(['#', '!', '[']));
            let player = format!(
                "\n\n<figure class=\"autoplay\">{stepper}<figcaption>A real run of the demo of {name}, \
                 one request at a time.</figcaption></figure>\n\n"
            );
            text.insert_str(opening.map_or(text.len(), |block| block.end), &player);
        }
        self.add_page("README.md", &text)
    }

    /// The stages, the manual, and whatever else a page links to. Returns their contents.
    fn add_other_pages(&mut self, manual: Vec<String>) -> Result<String> {
        let mut contents = String::new();
        for (part, paths) in [("Stages", self.markdown_in("stages")), ("The manual", manual)] {
            if !paths.is_empty() {
                contents += &format!("\n# {part}\n\n");
            }
            for path in paths {
                let text = self.convert(&path)?;
                contents += &format!("- {}", self.add_page(&path, &text)?);
            }
        }
        contents += "\n# In the repository\n\n";
        while let Some(path) = self.wanted.pages.pop_first() {
            if !self.written.contains(&path) {
                let text = self.convert(&path)?;
                contents += &format!("- {}", self.add_page(&path, &text)?);
            }
        }
        let files: Vec<String> = self.wanted.files.iter().cloned().collect();
        let files = listing::files(&self.root, "", &files)?;
        self.write(
            "files.md",
            format!("# Other files\n\nThose that the book links to.\n\n{files}"),
        )?;
        Ok(contents + "- [Other files](files.md)\n")
    }

    fn convert(&mut self, path: &str) -> Result<String> {
        let (text, glossary) = if path == self.glossary.page {
            (self.glossary_text.clone(), Glossary::default())
        } else {
            let chapter = course::number(path).unwrap_or(u32::MAX);
            (self.read(path)?, self.glossary.clone().known_in(chapter))
        };
        Ok(Page { root: &self.root, path, wanted: &mut self.wanted }.convert(&text, glossary))
    }

    /// Returns the page's line in the table of contents.
    fn add_page(&mut self, path: &str, text: &str) -> Result<String> {
        self.written.push(path.into());
        self.write(&page::place(path), text)?;
        Ok(format!("[{}]({})\n", page::title(text), page::place(path)))
    }

    /// An index comes before the pages beside it.
    fn markdown_in(&self, folder: &str) -> Vec<String> {
        let mut paths = self.files_in(folder);
        paths.retain(|path| path.ends_with(".md") && path.matches('/').count() == 1);
        paths.sort_by_key(|path| !path.ends_with("README.md"));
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

/// Just after the section that first says how to run the demo.
fn stepper_position(text: &str) -> usize {
    let blocks = page::blocks(text);
    let run = blocks.iter().position(|block| text[block.clone()].contains("-- --demo"));
    let mut later = blocks.iter().skip(run.unwrap_or(0));
    later.find(|block| text[block.start..].starts_with("## ")).map_or(text.len(), |next| next.start)
}

/// Puts links to a chapter's three pages below the title.
fn with_tabs(text: &str, current: &str) -> String {
    let mut tabs = Vec::new();
    for (label, file) in
        [("Chapter", "index.md"), ("Guided diff", "diff.md"), ("Sources", "sources.md")]
    {
        tabs.push(if file == current {
            format!("**{label}**")
        } else {
            format!("[{label}]({file})")
        });
    }
    let (title, rest) = text.split_once('\n').unwrap_or((text, ""));
    format!("{title}\n\n<nav class=\"tabs\">\n\n{}\n\n</nav>\n\n{rest}", tabs.join(" "))
}

fn run_mdbook(root: &Path, source: &Path) -> Result<()> {
    // Mermaid comes out of this program, so that it need not be committed or fetched.
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("book.toml"), "")?;
    Command::new("mdbook-mermaid").arg("install").arg(scratch.path()).output()?;
    fs::copy(scratch.path().join("mermaid.min.js"), source.join("src/mermaid.min.js"))
        .map_err(|error| format!("`mdbook-mermaid install` gave no mermaid.min.js: {error}"))?;

    for file in course::files_below(&root.join("book/web")) {
        fs::copy(&file, source.join(file.file_name().unwrap_or_default()))?;
    }
    // A copy of the same code for each chapter would drown the prose in a search.
    let mut settings = course::read(&root.join("book/book.toml"))?;
    for chapter in course::chapters(root)? {
        for page in ["diff", "sources"] {
            settings += &format!("\"{chapter}/{page}.md\" = {{ enable = false }}\n");
        }
    }
    fs::write(source.join("book.toml"), settings)?;
    course::output_of(Command::new("mdbook").arg("build").arg(source))?;
    Ok(())
}
