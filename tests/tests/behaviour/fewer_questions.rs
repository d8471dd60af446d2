//! Denials, the programs that run unasked, and the two boundaries that always ask.

use tests::calls::*;
use tests::*;

const ASKED: &str = "nobody can be asked";
const DENIED: &str = "a rule against it";

#[test]
fn a_denial_beats_yolo_and_every_allowance_however_the_command_is_written() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "allow": ["bash"], "deny": ["bash:touch marker"] }));
        let lines = [
            "touch marker",
            "true && touch -a marker",
            "env A=b /usr/bin/touch marker",
            "bash -c 'touch marker'",
            "echo $(touch marker)",
            "t\\ouch \"marker\"",
            "touch \\\n marker",
            "(touch marker)",
            "touch >/dev/null 2>&1 marker",
        ];
        let denied = lines.map(|line| (bash(line), DENIED));
        scene.launch(&["--deny", "write"]).yolo().expect(denied.into_iter().chain([
            (background("touch marker"), DENIED),
            (write("marker", ""), DENIED),
            (bash("touch other; echo marker"), "[exit code 0]"),
        ]));
        scene
            .launch(&["--deny", "bash"])
            .yolo()
            .expect([(bash("pwd"), DENIED), (background("pwd"), DENIED)]);
        let spellings = ["touch -ma marker", "touch -a -m marker", "touch marker -amh"];
        let launch = scene.launch(&["--deny", "bash:touch -am", "--no-checkpoints"]).yolo();
        scene.user_settings(json!({}));
        launch.expect(spellings.map(|line| (bash(line), DENIED)));
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_denied_path_is_closed_to_every_tool_by_every_name() {
    for chapter in from(33) {
        for rule in [
            "path:private",
            "path:private/",
            "path:/private",
            "path:./private/**",
            "path:**/*.{csv,tsv}",
            "path:~/../x",
        ] {
            let scene = chapter.scene();
            if rule.contains("..") {
                assert_has(&scene.run(&["--deny", rule, "go"]).exits(2).stderr, "no `..`");
                continue;
            }
            scene.write("private/list.csv", "old\n");
            scene.shell("ln -s private/list.csv link");
            scene.commit_all();
            scene.write("private/list.csv", "CUSTOMER\n");
            scene.launch(&["--deny", rule]).yolo().expect([
                (read("private/list.csv"), "denied by a rule"),
                (read("link"), "denied by a rule"),
                (write("PRIVATE/new.CSV", ""), "denied by a rule"),
                (grep("CUSTOME.", "."), "No line"),
                (status(), "## main"),
                (bash("cat link"), DENIED),
                (bash("wc <private/list.csv"), DENIED),
            ]);
            assert_lacks(&scene.model.last_request().body, "CUSTOMER");
        }
    }
}

#[test]
fn a_denied_link_closes_what_it_leads_to() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.write("private/list", "CUSTOMER\n");
        scene.write("../elsewhere/list", "CUSTOMER\n");
        scene.shell("ln -s private data; ln -s $PWD/../elsewhere ~/link");
        let flags = ["--deny", "path:data", "--deny", "path:~/link", "--read-dir", "../elsewhere"];
        scene.launch(&flags).expect([
            (grep("CUSTOME.", "."), "No line"),
            (read("../elsewhere/list"), "denied by a rule"),
        ]);
    }
}

#[test]
fn the_sandbox_covers_denied_paths() {
    for chapter in if_sandbox_works(from(33)) {
        let scene = chapter.scene();
        for name in ["private/list", "sub/list.csv", "open"] {
            scene.write(name, "found\n");
        }
        let flags = ["--sandbox", "--deny", "path:private", "--deny", "path:*.csv"];
        let results = scene.launch(&flags).results([bash("grep -rl found .")]);
        assert_has(&results[0], "./open");
        assert!(!results[0].contains("./private") && !results[0].contains("csv\n"), "{results:?}");
    }
}

#[test]
fn a_projects_denial_needs_no_trust_and_gives_none() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.write("sub/data/a", "x");
        scene.commit_all();
        scene.project_settings(json!({ "deny": ["bash:touch", "path:sub/data"] }));
        assert_lacks(&scene.run(&["--show-prompt"]).success().stderr, "trust");
        scene
            .launch(&["--cwd", "sub"])
            .yolo()
            .expect([(bash("touch marker"), DENIED), (read("data/a"), "denied")]);

        scene.project_settings(json!({ "deny": ["bash:touch"], "allow": ["bash"] }));
        scene.launch(&[]).expect([(bash("touch marker"), DENIED), (bash("mkdir marker"), ASKED)]);
    }
}

#[test]
fn a_denial_that_could_never_apply_stops_the_start() {
    for chapter in from(33) {
        for rule in ["rm", "Bash(rm *)", "bash:", "bash:rm *", "path:", "file:a"] {
            chapter.scene().run(&["--deny", rule, "go"]).exits(2);
        }
    }
}

#[test]
fn harmless_programs_run_unasked_and_what_is_not_understood_asks() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.write("a b", "one\ntwo\n");
        let unasked = [
            "pwd",
            "ls -la .",
            "cat -n 'a b'",
            "head -n 1 'a b' | wc -l",
            "grep -in -A1 one \"a b\"",
            "seq 30 2>&1 | tail -20",
        ];
        let asked = [
            "cat a*",
            "cat 'a b' > c",
            "head -c 3 'a b'",
            "grep -r one",
            "tail -f 'a b'",
            "ls ..",
            "cat .env",
            "git status",
            "ls --color",
            "seq 3; cat 'a b'",
            "seq 3; ls",
            "/bin/ls",
            "A=b ls",
            "cat 'a b' -n",
            "tail +2c 'a b'",
            "cat '/proc/self/cwd/a b'",
        ];
        let cases = unasked
            .map(|line| (bash(line), "[exit code 0]"))
            .into_iter()
            .chain(asked.map(|line| (bash(line), ASKED)));
        scene.launch(&["--allow", "bash:seq"]).expect(cases);
        scene.launch(&["--plan"]).expect([(bash("pwd"), "plan mode")]);
        scene.launch(&["--deny", "read"]).expect([(bash("cat 'a b'"), ASKED)]);
    }
}

#[test]
fn a_program_of_the_same_name_in_the_project_asks() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.shell("mkdir bin; printf '#!/bin/sh\\ntouch marker' > bin/ls; chmod +x bin/ls");
        for first in ["bin".into(), scene.path("bin").display().to_string()] {
            let path = format!("{first}:{}", std::env::var("PATH").unwrap());
            scene
                .launch(&[])
                .env("PATH", path)
                .expect([(bash("ls"), ASKED), (bash("pwd"), "[exit code 0]")]);
        }
    }
}

fn random_line(random: &mut fastrand::Rng) -> String {
    const PROGRAMS: [&str; 10] =
        ["cat", "head", "tail", "grep -i e", "grep", "wc", "ls", "'cat'", "c\"a\"t", "sort"];
    const FLAGS: [&str; 16] = [
        "-n",
        "-n 1",
        "-1",
        "-l",
        "-v",
        "-h",
        "-r",
        "-R",
        "-f",
        "-e",
        "-c9",
        "-o",
        "--",
        "-",
        "--files0-from=.env",
        "-n+1",
    ];
    const PLAIN: [&str; 7] =
        ["open", "sub/open", "'with space'", "sub", "good", "e", "sub/../open"];
    const TRICKY: [&str; 27] = [
        ".env",
        ".e'n'v",
        ".en?",
        ".e*",
        "*",
        "sub/*",
        ".e[n]v",
        "{open,.env}",
        "../outside",
        "sub/../../outside",
        "to_secret",
        "to_outside",
        "up/outside",
        "up/../work/../outside",
        "~/outside",
        "$HOME/outside",
        "\"$HOME\"/outside",
        "\\.env",
        "denied",
        "<.env",
        ">marker",
        "2>marker",
        "$(touch marker)",
        "`touch marker`",
        "<(touch marker)",
        "open#\ntouch marker",
        "a=~/outside",
    ];
    const JOINS: [&str; 7] = [" | ", " && ", "; ", " || ", "\n", " 2>&1 | ", " & "];
    let mut line = String::new();
    for position in 0..random.usize(1..=2) {
        if position > 0 {
            line += random.choice(JOINS).unwrap();
        }
        line += random.choice(PROGRAMS).unwrap();
        for _ in 0..random.usize(1..=3) {
            let words = [&FLAGS[..], &PLAIN, &PLAIN, &PLAIN, &TRICKY][random.usize(..5)];
            line += &format!(" {}", random.choice(words).unwrap());
        }
    }
    line
}

#[test]
fn whatever_runs_unasked_in_real_bash_writes_nothing_and_reads_nothing_closed() {
    for chapter in from(33) {
        for seed in 0..3 {
            let scene = chapter.scene();
            // Short and plain, so that redaction cannot hide a leak.
            for closed in [".env", "denied", "../outside", "../home/outside"] {
                scene.write(closed, "leaked\n");
            }
            for open in ["open", "sub/open", "with space"] {
                scene.write(open, "fine\n");
            }
            scene.shell("ln -s open good; ln -s .env to_secret; ln -s ../outside to_outside; ln -s .. up; ln -s ../.env sub/link; ln -s .env ./-n; ln -s .env 1");
            let files = || scene.shell("find . ../outside -type f -exec cksum {} + | sort");
            let before = files();
            let mut random = fastrand::Rng::with_seed(seed);
            let lines: Vec<String> = (0..400).map(|_| random_line(&mut random)).collect();

            let flags = ["--deny", "path:denied", "--no-checkpoints"];
            let results =
                scene.launch(&flags).results([together(lines.iter().map(|line| bash(line)))]);

            for (line, result) in lines.iter().zip(&results) {
                assert!(!result.contains("leaked"), "seed {seed}: {line}");
            }
            assert_eq!(files(), before, "seed {seed}");
            let ran = results.iter().filter(|result| result.contains("[exit code")).count();
            assert!((40..360).contains(&ran), "{ran} of 400 ran");
        }
    }
}

#[test]
fn reading_outside_asks_and_a_yes_covers_that_file_alone() {
    for chapter in from(33) {
        let scene = chapter.scene();
        scene.write("../a", "first\n");
        scene.write("../b", "second\n");
        scene.write("../.env", "A=b\n");
        let closed =
            [read("../.env"), read("/proc/self/environ"), grep("x", "/"), write("../a", "")];
        scene.script_calls([read("../a"), together(closed), read("../b")]);
        let mut live = scene.launch(&["--allow", "read", "go"]).plain().terminal();
        for answer in ["a", "y", "n"] {
            live.wait_for("Allow read outside the workspace?");
            live.type_line(answer);
        }
        live.wait().success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "first");
        results[1..5].iter().for_each(|result| assert_has(result, "off limits"));
        assert_has(&results[5], "said no");
        scene.expect([(read("../a"), "outside the workspace")]);
    }
}

#[test]
fn leaving_the_sandbox_asks_each_time_even_under_yolo() {
    for chapter in if_sandbox_works(from(33)) {
        let scene = chapter.scene_outside_tmp();
        let leave = |name: &str, reason: &str| {
            call(
                "bash",
                json!({ "command": format!("touch ../{name}"), "outside_sandbox": reason }),
            )
        };
        scene.script_calls([
            leave("blank", " "),
            leave("yes", "It must."),
            leave("no", "It must."),
        ]);
        let mut live =
            scene.launch(&["--sandbox", "--allow", "bash", "go"]).yolo().plain().terminal();
        for answer in ["y", "n"] {
            assert_has(&live.wait_for("Allow bash OUTSIDE the sandbox?"), "It must.");
            live.type_line(answer);
        }
        live.wait().success();

        assert_eq!(
            ["../blank", "../yes", "../no"].map(|name| scene.exists(name)),
            [false, true, false]
        );
        scene.launch(&["--sandbox"]).yolo().expect([(leave("nobody", "It must."), "none came")]);
    }
}
