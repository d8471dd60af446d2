//! Builds both editions of the book into `target/book`, from pages in `target/book-source`.

use std::fs;
use std::path::Path;

use crate::download::Download;
use crate::edition::Edition;
use crate::site::Site;
use crate::{Result, chapter, mdbook};

pub fn run(root: &Path) -> Result<()> {
    let root = root.canonicalize()?;
    let sources = root.join("target/book-source");
    if sources.exists() {
        fs::remove_dir_all(&sources)?;
    }
    let source_of = |edition: Edition| sources.join(edition.language());
    let pages_of = |edition| source_of(edition).join("src");

    let chapters = chapter::record_all(&root)?;
    let download = Download::prepare(&root, &pages_of(Edition::English))?;

    let mut english = Site::original(&root, pages_of(Edition::English))?;
    english.add_all_pages(&chapters, &download)?;
    let mut chinese = english.translation(Edition::Chinese, pages_of(Edition::Chinese))?;
    chinese.add_all_pages(&chapters, &download)?;

    // In this order, since mdBook empties an edition's folder, and one folder holds the other.
    for edition in [Edition::English, Edition::Chinese] {
        mdbook::run(&root, &source_of(edition), edition)?;
    }
    Ok(())
}
