//! Lists the last chapter's modules, so that `tests/inside` can be compiled together with them.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let folders = fs::read_dir(package.parent().unwrap()).unwrap().map(|entry| entry.unwrap());
    let chapters = folders.filter(|folder| {
        matches!(folder.file_name().as_encoded_bytes(), [b's', b'0'..=b'9', b'0'..=b'9', b'_', ..])
    });
    let sources = chapters.map(|chapter| chapter.path().join("src"));
    let source = sources.filter(|source| source.exists()).max().unwrap();

    let main = source.join("main.rs");
    let text = fs::read_to_string(&main).unwrap();
    let declarations = text.lines().filter(|line| line.starts_with("mod "));
    let modules: String = declarations.map(|line| format!("pub {line}\n")).collect();
    let list = PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("chapter.rs");
    fs::write(
        list,
        format!("#[path = {source:?}]\n#[allow(dead_code)]\nmod chapter {{\n{modules}}}\n"),
    )
    .unwrap();

    println!("cargo::rerun-if-changed={}", main.display());
    // Adding a chapter changes the lock file.
    println!("cargo::rerun-if-changed=../Cargo.lock");
}
