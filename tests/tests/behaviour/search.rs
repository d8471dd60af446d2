//! The `glob` and `grep` tools.

use tests::calls::*;
use tests::*;

#[test]
fn glob_lists_what_matches_in_order() {
    for chapter in from(3) {
        let scene = chapter.scene();
        for name in ["b.rs", "a.md", "src/é x.rs", "src/deep/c.rs", "app/[id]/page.tsx"] {
            scene.write(name, "text\n");
        }
        scene.write("src/empty.py", "");
        scene.write("src/logo.png", "\0\0");
        let absolute = scene.path("src/*.rs");
        let cases = [
            ("*.rs", "b.rs"),
            ("**/*.rs", "b.rs\nsrc/deep/c.rs\nsrc/é x.rs"),
            ("./*.{rs,md}", "a.md\nb.rs"),
            ("src/*.{py,png}", "src/empty.py\nsrc/logo.png"),
            ("app/**", "app/[id]/page.tsx"),
            ("app/[id]/page.tsx", "app/[id]/page.tsx"),
            ("app/[id]/*.tsx", "app/[id]/page.tsx"),
            ("[rs]rc/*.py", "src/empty.py"),
            (absolute.to_str().unwrap(), "src/é x.rs"),
        ];
        let results = scene.results([together(cases.map(|(pattern, _)| glob(pattern)))]);
        assert_eq!(results, cases.map(|(_, listed)| listed));
    }
}

#[test]
fn grep_takes_the_patterns_that_models_write_on_files_as_people_save_them() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("src/é x.rs", "\u{feff}fn main() {\r\n    let port = 80;\r\n}");
        scene.write("latin", b"caf\xe9 --flag\n");
        scene.write("binary", "port\0");
        let cases = [
            (r"port = \d+;$", ".", "src/é x.rs:2:     let port = 80;"),
            (r"(?i)\bFN\s+(main|run)\(", "src", "src/é x.rs:1: fn main() {"),
            (r"^fn main", "src", "src/é x.rs:1: fn main() {"),
            ("^}$", "src/é x.rs", "src/é x.rs:3: }"),
            ("--flag", ".", "latin:1: caf\u{fffd} --flag"),
            ("absent", ".", "No line matches."),
        ];
        let calls = cases.map(|(pattern, path, _)| grep(pattern, path));
        assert_eq!(scene.results([together(calls)]), cases.map(|(.., found)| found));
    }
}

#[test]
fn what_git_ignores_is_skipped_in_a_repository_or_outside_one() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write(".gitignore", "build/\n*.log\n");
        for name in ["src/kept", "src/build/out", "src/run.log", "build/out"] {
            scene.write(name, "needle\n");
        }
        let everywhere = glob("**/[a-z]*").and(grep("needle", "."));
        let in_a_folder = glob("src/**").and(grep("needle", "src"));
        let kept = ["src/kept", "src/kept:1: needle"];
        assert_eq!(scene.results([everywhere.clone()]), kept);
        scene.shell("git init -q");
        assert_eq!(scene.results([everywhere, in_a_folder]), [kept, kept].concat());
    }
}

#[test]
fn an_ignored_file_or_folder_is_searched_when_it_is_named_or_is_the_workspace() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.shell("git init -q");
        scene.write(".gitignore", "scratch/\n*.log\n");
        scene.write("scratch/.gitignore", "*.tmp\n");
        for name in ["run.log", "scratch/kept", "scratch/junk.tmp"] {
            scene.write(name, "needle\n");
        }
        let named = scene.results([grep("needle", "run.log").and(grep("needle", "scratch"))]);
        assert_eq!(named, ["run.log:1: needle", "scratch/kept:1: needle"]);
        let inside = scene.launch(&["--cwd", "scratch"]).results([glob("[a-z]*")]);
        assert_eq!(inside, ["kept"]);
    }
}

#[test]
fn the_users_git_settings_do_not_change_a_search() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.shell("git init -q ..");
        let settings = "[grep]\nfullName\nlineNumber\ncolumn\npatternType = fixed\n\
                        [color]\nui = always\n[submodule]\nrecurse\n";
        scene.write("../home/.gitconfig", settings);
        scene.write("src/f", "needle\n");
        let results = scene.results([glob("**/f").and(grep("ne+dle", "."))]);
        assert_eq!(results, ["src/f", "src/f:1: needle"]);
    }
}

#[test]
fn a_search_that_cannot_work_says_why() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "text\n");
        scene.shell("mkfifo pipe");
        scene.expect([
            (grep("(unclosed", "."), "Check the pattern"),
            (grep("text", "missing"), "no such file"),
            (grep("text", "pipe"), "Error"),
            (grep("text", "."), "f:1: text"),
            (glob("missing/*"), "No file matches"),
            (glob(&"{a,b}".repeat(40)), "too many alternatives"),
        ]);
    }
}

#[test]
fn a_flood_of_matches_is_cut_and_a_huge_line_shows_its_match() {
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.write("minified", format!("{0}needle{0}", "é".repeat(250_000)));
        scene.shell("seq 1000000 > numbers; mkdir many; touch many/{1..300}");
        let results = scene.results([grep("needle", "."), grep("1", "numbers"), glob("many/*")]);

        assert_has(&results[0], "éneedleé");
        assert_has(&results[1], "partial");
        assert_has(&results[2], "partial");
        assert!(results.iter().all(|result| result.len() < 10_000));
    }
}

#[test]
fn a_named_file_is_searched_though_git_calls_it_binary() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write(".gitattributes", "lock.json -diff\n");
        scene.write("lock.json", "needle\n");
        scene.commit_all();
        scene.expect([(grep("needle", "lock.json"), "lock.json:1: needle")]);
    }
}

#[test]
fn a_checkout_whose_repository_is_gone_can_be_searched() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write(".git", "gitdir: ../gone\n");
        scene.write("a.txt", "needle\n");
        scene.expect([(grep("needle", "."), "a.txt:1: needle"), (glob("*.txt"), "a.txt")]);
    }
}
