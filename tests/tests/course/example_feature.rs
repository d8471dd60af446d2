//! The feature that docs/contributing.md adds step by step works, and needs only those steps.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tests::{Chapter, all, assert_has, assert_lacks, build, root, say};

use crate::files;
use crate::page::Page;

/// A workspace with the tests' own dependencies, so that only the changed chapter is compiled.
fn copy_of(chapter: &'static Chapter) -> PathBuf {
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("example");
    let _ = fs::remove_dir_all(&copy);
    let (from, to) = (root(), copy.display());
    chapter.scene().shell(&format!(
        "mkdir -p '{to}'; cd '{}'; cp -Rp Cargo.toml Cargo.lock harness_llm stages tests '{}' '{to}'",
        from.display(),
        chapter.folder.display()
    ));
    copy
}

fn edit(path: &Path, old: &str, new: &str) {
    let text = files::read(path);
    assert_has(&text, old);
    fs::write(path, text.replace(old, new)).unwrap();
}

fn build_with_the_example(chapter: &'static Chapter) -> PathBuf {
    let copy = copy_of(chapter);
    let folder = copy.join(chapter.folder.file_name().unwrap());
    let page = Page::read(&root().join("docs/contributing.md"));
    let steps = page.fences.iter().filter(|fence| fence.marker == "add to src/features/brevity.rs");
    let code: Vec<String> = steps.map(|fence| fence.lines.join("\n")).collect();
    fs::write(folder.join("src/features/brevity.rs"), code.join("\n\n")).unwrap();
    let list = folder.join("src/features.rs");
    edit(&list, "\nuse crate::", "\npub mod brevity;\n\nuse crate::");
    edit(&list, "\n];", "\n    brevity::FEATURE,\n];");
    // Under another name, it can share the target folder with the chapter as shipped.
    edit(&folder.join("Cargo.toml"), &format!("\"{}\"", chapter.name), "\"example\"");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap().to_str().unwrap();
    let built = build(&copy, &["example"], &["--target-dir", target]);
    built.unwrap_or_else(|errors| panic!("{errors}"))["example"].clone()
}

#[test]
#[ignore = "builds the last chapter again"]
fn the_example_has_its_flag_key_prompt_command_and_help() {
    let chapter = all().last().unwrap();
    let program = build_with_the_example(chapter);
    let scene = chapter.scene();
    let launch = |flags: &[&str]| scene.launch_program(program.clone()).args(flags);
    let prints = |flags: &[&str]| launch(flags).run().success().stdout;

    assert_has(&prints(&["--help"]), "--max-words N");
    assert_lacks(&prints(&["--show-prompt"]), "Answer in at most");
    assert_has(&prints(&["--show-prompt", "--max-words", "50"]), "at most 50 words");

    scene.user_settings(json!({ "max-words": 7 }));
    scene.script([say("One two three.")]);
    let outcome = launch(&[]).input("Count.\n/words\n/help\n").run().success();
    assert_has(&scene.model.last_request().system, "at most 7 words");
    assert_has(&outcome.stdout, "3 words");
    assert_has(&outcome.stdout, "count the words of the last answer");
}
