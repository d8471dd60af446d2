//! Puts the scripts, styles and settings beside the book's pages, and runs mdBook on them.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::edition::Edition;
use crate::{Result, course, stepper};

pub fn run(root: &Path, source: &Path, edition: Edition) -> Result<()> {
    let web = root.join("book/web");
    for name in
        ["pages.css", "diagrams.js", "listings.js", "reading.js", "language.js", "chinese.js"]
    {
        fs::copy(web.join(name), source.join(name))?;
    }
    fs::write(source.join("stepper.css"), stepper::STYLE)?;
    fs::write(source.join("stepper.js"), stepper::script())?;
    copy_mermaid(&source.join("src"))?;

    // In the head, since an address with `?search=` searches before the other scripts have loaded.
    fs::copy(web.join("search.js"), source.join("src/search.js"))?;
    fs::create_dir_all(source.join("theme"))?;
    let head = "<script src=\"{{ path_to_root }}search.js\"></script>";
    fs::write(source.join("theme/head.hbs"), head)?;

    // A server has one such page, at its top.
    if edition == Edition::English {
        fs::copy(web.join("404.html"), source.join("src/404.html"))?;
    }

    fs::write(source.join("book.toml"), settings(root)?)?;
    let mut mdbook = Command::new("mdbook");
    mdbook.env("MDBOOK_BOOK__LANGUAGE", edition.language());
    mdbook.env("MDBOOK_BOOK__DESCRIPTION", edition.labels().description);
    mdbook.arg("build").arg(source).arg("--dest-dir");
    course::output_of(mdbook.arg(root.join("target/book").join(edition.folder())))?;
    Ok(())
}

/// Mermaid comes out of `mdbook-mermaid`, so that it need not be committed or fetched.
fn copy_mermaid(pages: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("book.toml"), "")?;
    Command::new("mdbook-mermaid").arg("install").arg(scratch.path()).output()?;
    fs::copy(scratch.path().join("mermaid.min.js"), pages.join("mermaid.min.js"))
        .map_err(|error| format!("`mdbook-mermaid install` gave no mermaid.min.js: {error}"))?;
    Ok(())
}

fn settings(root: &Path) -> Result<String> {
    let mut settings = course::read(&root.join("book/book.toml"))?;
    // A copy of the same code for each chapter would drown the prose in a search.
    for chapter in course::chapters(root)? {
        for page in ["diff", "sources"] {
            settings += &format!("\"{chapter}/{page}.md\" = {{ enable = false }}\n");
        }
    }
    Ok(settings)
}
