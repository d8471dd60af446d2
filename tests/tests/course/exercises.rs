//! Every chapter has an exercise, a check and a solution. `scripts/check-exercises` runs them.

use std::fs;
use std::process::Command;

use tests::{all, assert_has, each_from, root};

use crate::{assert_none, assert_none_as_shipped};

/// The first thing that a README's exercises lack, of those that must come in this order.
fn lacking(readme: &str, chapter: &str) -> Option<String> {
    let section = readme.split("\n## ").find(|section| section.starts_with("Exercises\n"));
    let command = format!("scripts/exercise {chapter}");
    let long_form = format!("cargo test -p tests --test exercises {chapter} -- --ignored");
    let section = section.unwrap_or_default().replace(&long_form, &command);
    let mut rest = section.as_str();
    for part in ["**Predict", "**Break it", "**Build it: ", &command, "<summary>Hint</summary>"] {
        let Some((_, after)) = rest.split_once(part) else { return Some(part.into()) };
        rest = after;
    }
    None
}

#[test]
fn every_readme_sets_an_exercise_with_its_check_and_a_hint() {
    assert_none(each_from(1).filter_map(|chapter| {
        let readme = fs::read_to_string(chapter.folder.join("README.md")).unwrap_or_default();
        let part = lacking(&readme, &chapter.name)?;
        Some(format!("{}: `## Exercises` in its README lacks: {part}", chapter.name))
    }));
}

#[test]
fn every_chapter_has_a_check_that_a_plain_cargo_test_leaves_out() {
    let read = |name: &str| {
        let path = root().join(format!("tests/tests/exercises/{name}.rs"));
        fs::read_to_string(path).unwrap_or_default()
    };
    assert_none(each_from(1).filter_map(|chapter| {
        let (name, source) = (&chapter.name, read(&chapter.name));
        let tests = source.matches("#[test]").count();
        let fault = if tests == 0 || !read("main").contains(&format!("mod {name};")) {
            "is not a module with tests"
        } else if source.matches("#[ignore").count() != tests {
            "has a test without #[ignore]"
        } else {
            return None;
        };
        Some(format!("tests/tests/exercises/{name}.rs {fault}"))
    }));
}

#[test]
fn every_chapter_has_a_solution_that_applies() {
    assert_none_as_shipped(each_from(1).filter_map(|chapter| {
        let patch = format!("tests/solutions/{}.patch", chapter.name);
        let mut git = Command::new("git");
        // Inside some other repository, git would skip every path of the patch and succeed.
        git.env("GIT_CEILING_DIRECTORIES", root().parent().unwrap());
        let output = git.args(["apply", "--check", &patch]).current_dir(root()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        (!output.status.success()).then(|| format!("{patch} does not apply\n{errors}"))
    }));
}

#[test]
fn the_check_catches_an_exercise_that_is_misplaced_or_names_another_chapters_check() {
    let readme = "# s04\n## Exercises\n**Predict.** **Break it.** **Build it: a rule.** \
        cargo test -p tests --test exercises s04 -- --ignored <summary>Hint</summary>";
    assert_eq!(lacking(readme, "s04"), None);
    assert!(lacking(readme, "s05").is_some());
    assert!(lacking(&readme.replace("**Build", "\n## Next\n**Build"), "s04").is_some());
}

/// A cargo that prints `red` on the chapter as shipped, and ends with `green` once it is patched.
fn stand_in_for_cargo(red: &str, green: &str) -> String {
    format!(
        r#"#!/bin/sh
[ "$1" = test ] || exit 0
if [ -e s01_one/solved ]; then ln -sf "$PWD/tests/demo" target/debug/s01; {green}; fi
printf '{red}\n'
case '{red}' in *'result: ok'*) exit 0 ;; *) exit 101 ;; esac
"#
    )
}

#[test]
fn the_script_accepts_only_a_check_that_is_red_for_its_reason_and_then_green() {
    let one_failed = "not built yet: x\\ntest result: FAILED. 0 passed; 1 failed; 0 ignored";
    let two_failed = one_failed.replace("1 failed", "2 failed");
    for (red, green, verdict) in [
        (one_failed, "exit 0", "green with its solution\nstatus 0"),
        (one_failed, "exit 101", "fails with the solution"),
        (&two_failed, "exit 0", "not only by saying"),
        ("error: could not compile", "exit 0", "not only by saying"),
        ("test result: ok. 0 passed; 0 failed;", "exit 0", "or has no test"),
    ] {
        let scene = all()[0].scene();
        let script = "scripts/check-exercises";
        scene.write(script, fs::read(root().join(script)).unwrap());
        scene.write("bin/cargo", stand_in_for_cargo(red, green));
        scene.write("tests/demo", "#!/bin/sh\n");
        let patch = "--- /dev/null\n+++ b/s01_one/solved\n@@ -0,0 +1 @@\n+yes\n";
        scene.write("tests/solutions/s01.patch", patch);

        let output = scene.shell(
            "mkdir s00_prologue s01_one harness_llm stages; touch Cargo.toml Cargo.lock .rustfmt.toml
            chmod +x bin/* scripts/* tests/demo
            PATH=$PWD/bin:$PATH scripts/check-exercises 2>&1 && echo status 0 || echo status $?",
        );

        assert_has(&output, verdict);
        assert_eq!(output.ends_with("status 1\n"), !verdict.contains("status 0"), "{output}");
        assert!(!scene.exists("s01_one/solved"));
    }
}

#[test]
fn the_short_command_shows_a_compile_error_once_and_otherwise_runs_the_check() {
    let cargo = r#"#!/bin/sh
echo "cargo $*"
if [ "$1" = "$FAILING" ]; then exit 101; fi
"#;
    let build = "cargo build --quiet --workspace --bin s04\n";
    let test = "cargo test --quiet -p tests --test exercises s04 -- --ignored\n";
    let scene = all()[0].scene();
    scene.write("scripts/exercise", fs::read(root().join("scripts/exercise")).unwrap());
    scene.write("tests/tests/exercises/s04.rs", "");
    scene.write("bin/cargo", cargo);
    let run = |failing: &str, chapter: &str| {
        scene.shell(&format!(
            "chmod +x bin/* scripts/*; export PATH=$PWD/bin:$PATH FAILING={failing}; cd tests
            ../scripts/exercise {chapter} 2>&1 && echo status 0 || echo status $?"
        ))
    };

    assert_eq!(run("build", "s04"), format!("{build}status 1\n"));
    assert_eq!(run("test", "s04"), format!("{build}{test}status 1\n"));
    assert_eq!(run("", "s04_permission/"), format!("{build}{test}status 0\n"));
    for wrong in ["", "s00", "4", "s04 s05"] {
        assert_has(&run("", wrong), "such as: scripts/exercise s04\nstatus 2");
    }
}
