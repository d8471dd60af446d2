//! Lists a chapter's modules, so that a binary of tests can be compiled together with them.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let folders = fs::read_dir(package.parent().unwrap()).unwrap().map(|entry| entry.unwrap());
    let chapters = folders.filter_map(|folder| {
        let name = folder.file_name().into_string().ok()?;
        let number: u32 = name.strip_prefix('s')?.split_once('_')?.0.parse().ok()?;
        Some((number, folder.path().join("src")))
    });
    let chapters: Vec<_> = chapters.filter(|(_, source)| source.exists()).collect();

    // The prologue, s00, has no modules to list, and is never the last.
    let (last, source) = chapters.iter().max().unwrap();
    list_modules("chapter.rs", *last, source);
    // Each of these has a plugin manager that the next chapter replaces.
    for (number, source) in chapters.iter().filter(|(number, _)| [19, 20].contains(number)) {
        list_modules(&format!("s{number}.rs"), *number, source);
    }
    // Adding a chapter changes the lock file.
    println!("cargo::rerun-if-changed=../Cargo.lock");
}

fn list_modules(list: &str, number: u32, source: &Path) {
    let main = source.join("main.rs");
    let text = fs::read_to_string(&main).unwrap();
    let declarations = text.lines().filter(|line| line.starts_with("mod "));
    let modules: String = declarations.map(|line| format!("pub {line}\n")).collect();
    let code = format!(
        "#[path = {source:?}]\n#[allow(dead_code)]\nmod chapter {{\n\
         pub const CHAPTER: u32 = {number};\n{modules}}}\n"
    );
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join(list), code).unwrap();
    println!("cargo::rerun-if-changed={}", main.display());
}
