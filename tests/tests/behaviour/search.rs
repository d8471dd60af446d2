//! The `glob` and `grep` tools.

use std::fs;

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
        scene.write("flags", "café --flag\n");
        scene.write("binary", "port\0\x01");
        let cases = [
            (r"port = \d+;$", ".", "src/é x.rs:2:     let port = 80;"),
            (r"(?i)\bFN\s+(main|run)\(", "src", "src/é x.rs:1: fn main() {"),
            (r"^fn main", "src", "src/é x.rs:1: fn main() {"),
            ("^}$", "src/é x.rs", "src/é x.rs:3: }"),
            ("--flag", ".", "flags:1: café --flag"),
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
        let inside = scene.launch(&["--cwd", "scratch"]).yolo().results([glob("[a-z]*")]);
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
        scene.shell("seq 1000000 > numbers; mkdir many; touch many/{1..1100}");
        let results = scene.results([grep("needle", "."), grep("1", "numbers"), glob("many/*")]);

        assert_has(&results[0], "éneedleé");
        assert_has(&results[1], "partial");
        assert_has(&results[2], "partial list: there are more");
        assert!(results.iter().all(|result| result.len() < 10_000));
    }
}

#[test]
fn search_sees_what_git_tracks_whatever_its_rules_say_and_only_what_is_still_there() {
    for chapter in from(3) {
        let scene = chapter.scene();
        for name in
            ["Cargo.lock", "build/plan.py", "deleted", "moved/private", "../outside/private"]
        {
            scene.write(name, "needle\n");
        }
        scene.commit_all();
        scene.write(".gitattributes", "*.lock -diff\n");
        scene.write(".gitignore", "build/\n");
        scene.shell("rm -r deleted moved; ln -s ../outside moved; echo needle | tee build/out new");
        scene.shell("git update-index --assume-unchanged Cargo.lock; echo needles > Cargo.lock");

        let results = scene.results([glob("**/[A-z]*").and(grep("needle", "."))]);

        assert_eq!(results[0], "Cargo.lock\nbuild/plan.py\nmoved\nnew");
        assert_eq!(results[1], "Cargo.lock:1: needles\nbuild/plan.py:1: needle\nnew:1: needle");
    }
}

#[test]
fn search_enters_submodules_and_nested_repositories() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.shell("git init -q; git init -q clone; git init -q filled; mkdir empty unfilled");
        for name in ["empty", "filled", "unfilled"] {
            scene.shell(&format!(
                "git update-index --add --cacheinfo 160000,{},{name}",
                "1".repeat(40)
            ));
        }
        scene.shell("echo needle | tee {clone,filled,unfilled}/a.c");

        let results = scene.results([together([glob("**/*.c"), grep("needle", "."), glob("*")])]);

        assert_eq!(results[0], "clone/a.c\nfilled/a.c\nunfilled/a.c");
        assert_eq!(results[1], results[0].replace(".c", ".c:1: needle"));
        assert_eq!(results[2], "clone/\nfilled/\nunfilled/");
    }
}

#[test]
fn glob_shows_the_folders_that_match() {
    for chapter in from(3) {
        let scene = chapter.scene();
        for name in ["apps/README.md", "apps/api/tests/a.py", "apps/web/[id].tsx"] {
            scene.write(name, "");
        }
        let cases = [
            ("apps/*", "apps/README.md\napps/api/\napps/web/"),
            ("apps/*/", "apps/api/\napps/web/"),
            ("**/tests", "apps/api/tests/"),
            ("**/[id].tsx", "apps/web/[id].tsx"),
        ];
        let results = scene.results([together(cases.map(|(pattern, _)| glob(pattern)))]);
        assert_eq!(results, cases.map(|(_, listed)| listed));
    }
}

#[test]
fn a_huge_file_is_listed_and_a_search_says_that_it_skipped_it() {
    for chapter in from(3) {
        let scene = chapter.scene();
        fs::File::create(scene.path("data.bin")).unwrap().set_len(1 << 30).unwrap();
        let results = scene.results([glob("*").and(grep("needle", "."))]);
        assert_eq!(results[0], "data.bin");
        assert_has(
            &results[1],
            "partial list: 1 file(s) over 32 MiB were skipped, such as data.bin",
        );
    }
}

/// Runs the chapter with a `git` that does `script` first.
fn with_git_that<'a>(scene: &'a Scene, script: &str) -> Launch<'a> {
    let real = scene.shell("command -v git");
    scene.write("../bin/git", format!("#!/bin/sh\n{script}\nexec {} \"$@\"\n", real.trim()));
    scene.shell("chmod +x ../bin/git");
    scene.launch(&[]).yolo().within("PATH=$(cd ../bin; pwd):$PATH exec \"$@\"")
}

#[test]
fn a_git_without_perl_expressions_searches_or_says_what_it_cannot_do() {
    let refusal = "fatal: cannot use Perl-compatible regexes when not compiled with USE_LIBPCRE";
    let script = format!("case \"$*\" in *' -P '*) echo '{refusal}' >&2; exit 128;; esac");
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "\u{feff}port = 80\r\n");
        with_git_that(&scene, &script).expect([
            (glob("*"), "f"),
            (grep("^(port|host) = [0-9]+$", "."), "f:1: port = 80"),
            (grep(r"\d+", "."), r"Write [0-9] for \d"),
            (grep("(?i)PORT", "."), "only POSIX"),
        ]);
    }
}

#[test]
fn a_listing_that_fails_or_misses_something_says_so() {
    let warning = "echo \"warning: could not open directory 'shut/': Permission denied\" >&2";
    let cases = [
        ("echo 'fatal: out of memory' >&2; exit 128", "could not be listed (fatal: out of"),
        (warning, "[a partial list: warning: could not open"),
    ];
    for chapter in from(3) {
        for (script, said) in cases {
            let scene = chapter.scene();
            let script = format!("case \"$*\" in *ls-files*) {script};; esac");
            with_git_that(&scene, &script).expect([(glob("*"), said), (grep("a", "."), said)]);
        }
    }
}

#[test]
fn a_goal_does_not_take_a_failed_listing_for_no_change() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.write("../bin/git", "#!/bin/sh\nexit 128\n");
        scene.shell("chmod +x ../bin/git");
        scene.script([say("Done.")]);
        let launch = scene.launch(&["--goal", "g", "--check", "true"]).yolo();
        let outcome = launch.within("PATH=$(cd ../bin; pwd):$PATH exec \"$@\"").run().success();
        assert_has(&outcome.stderr, "cannot tell which files change");
        assert!(scene.log().data("goal/check")[0]["listing_error"].is_string());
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

#[test]
fn grep_says_what_it_cannot_match() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("wide.txt", b"\xff\xfeh\0i\0");
        scene.expect([(grep("hi\n", "."), "one at a time"), (grep("hi", "wide.txt"), "not UTF-8")]);
    }
}

#[test]
fn text_that_was_not_searched_in_full_is_counted_and_named() {
    let wide: Vec<u8> = "needle\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("marked.rc", [b"\xff\xfe", &wide[..]].concat());
        scene.write("bare.rc", &wide);
        scene.write("late-gbk.c", [&[b'\n'; 9_000][..], b"\xd7\xdc\xbc\xdb hay\n"].concat());
        scene.write("zero.log", "needle\0\n");
        scene.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\x01");
        let named = "4 text file(s) are not UTF-8 or hold a zero byte, and were not searched in full, \
                     such as bare.rc, late-gbk.c, marked.rc, zero.log;";
        scene.expect([
            (grep("needle", "."), named),
            (grep("hay", "."), "late-gbk.c:9001: "),
            (grep("needle", "bare.rc"), "1 text file(s)"),
        ]);
    }
}

#[test]
fn a_dot_matches_one_character_though_no_locale_is_set() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("a.md", "总价已更新\n");
        scene.expect([(grep("^[总单]价.更新$", "."), "a.md:1:")]);
    }
}
