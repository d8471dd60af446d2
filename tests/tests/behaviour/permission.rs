//! What the policy allows and denies when nobody can be asked.

use std::fs;

use tests::calls::*;
use tests::*;

const NEEDS_APPROVAL: &str = "Denied. It needs approval";
const RAN: &str = "[exit code";

#[test]
fn without_a_terminal_looking_is_allowed_and_piped_text_approves_nothing() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("f", "old\n");
        let changes = [bash("touch marker"), write("marker", ""), edit("f", "old", "new")];
        scene.script([together([read("f"), glob("f"), grep("old", "f")]), together(changes)]);
        scene.script([say("Understood.").forever()]);
        scene.launch(&[]).input("go\ny\na\n").run().success();

        let results = scene.model.last_request().results();
        assert_eq!(results[..3], ["1\told\n", "f", "f:1: old"]);
        assert_eq!(results.iter().filter(|result| result.contains(NEEDS_APPROVAL)).count(), 3);
        assert!(!scene.exists("marker"));
        assert_eq!(scene.read("f"), "old\n");
    }
}

#[test]
fn allowing_a_tool_allows_no_other() {
    for chapter in from(4) {
        chapter.scene().launch(&["--allow", "write"]).expect([
            (write("f", "old"), "Wrote"),
            (edit("f", "old", "new"), NEEDS_APPROVAL),
            (bash("touch marker"), NEEDS_APPROVAL),
        ]);
        chapter
            .scene()
            .launch(&["--allow", "bash"])
            .expect([(bash("echo $(true) > f"), RAN), (write("f", "new"), NEEDS_APPROVAL)]);
    }
}

#[test]
fn a_prefix_must_match_every_part_of_a_line_by_whole_words() {
    let allowed = [
        "ls",
        "ls | ls",
        "ls -a && echo 'a; touch marker' || ls\necho \"b c\";",
        "echo hi 2>&1",
        "ls *.r? HEAD~1",
        "git  'version' --build-options",
    ];
    let asked = [
        "ls && touch marker",
        "touch marker | ls",
        "ls; touch marker",
        "ls\ntouch marker",
        "ls & touch marker",
        "ls $(touch marker)",
        "ls `touch marker`",
        "echo \"$(touch marker)\"",
        "ls <(touch marker)",
        "echo hi > marker",
        "echo hi 2>&1>marker",
        "echo \\'; touch marker; echo \\'",
        "echo #'\ntouch marker\n#'",
        "echo 'unclosed",
        "A=1 ls",
        "lsof-not-ls",
        "git",
        "git versions",
        "'git version'",
        "",
    ];
    for chapter in from(4) {
        let scene = chapter.scene();
        let rules = ["--allow", "bash:ls", "--allow", "bash:echo", "--allow=bash:git version"];
        let allowed = allowed.map(|line| (bash(line), RAN));
        let asked = asked.map(|line| (bash(line), NEEDS_APPROVAL));
        scene.launch(&rules).expect(allowed.into_iter().chain(asked));
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn any_line_that_the_policy_allows_runs_only_allowed_commands() {
    let plain = [" ", " ", "a", "; echo ", "\necho ", " | echo ", " touch marker ", "'", "\"", "*"];
    let risky = "; \n | || && & $( ) ` \\ # > < 2>&1 ( { } $ ! = \r \t ~ \u{a0} $' <<";
    let risky: Vec<&str> = risky.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut piece = || {
        let pieces = if random.u8(..3) == 0 { &risky[..] } else { &plain[..] };
        pieces[random.usize(..pieces.len())]
    };
    let mut noise = |count: usize| (0..count).map(|_| piece()).collect::<String>();
    let mut lines: Vec<String> = (0..600)
        .map(|n| format!("echo {}touch marker{}", noise(1 + n % 4), noise(n % 3)))
        .collect();
    // Noise seldom closes what it opens, so each of these also goes inside each other.
    let pairs = ["'_'", "\"_\"", "$(_)", "`_`", r#""\" '"; _; #'"#];
    for outer in pairs {
        let nest = |inner| outer.replace('_', inner).replace('_', "touch marker");
        lines.extend(pairs.map(|inner| format!("echo {}", nest(inner))));
    }
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        // Bash itself is the judge. With no other program to find, it calls this for each.
        scene.write("../watch", "PATH=/none; command_not_found_handle() { echo \"$*\" >>../ran; }");
        let launch =
            scene.launch(&["--allow", "bash:echo"]).env("BASH_ENV", scene.path("../watch"));
        let results = launch.results([together(lines.iter().map(|line| bash(line)))]);

        let ran = results.iter().filter(|result| result.contains(RAN)).count();
        assert!((50..550).contains(&ran), "{ran} lines ran, which tests little");
        assert!(!scene.exists("../ran"), "{}", scene.read("../ran"));
        assert_eq!(fs::read_dir(&scene.workspace).unwrap().count(), 0);
    }
}

#[test]
fn plan_mode_denies_every_change_whatever_is_allowed() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("f", "old\n");
        scene.launch(&["--plan", "--allow", "bash", "--allow", "write"]).expect([
            (bash("touch marker"), "plan mode"),
            (write("marker", ""), "plan mode"),
            (edit("f", "old", "new"), "plan mode"),
            (read("f"), "old"),
        ]);
        assert!(!scene.exists("marker"));
        assert_has(&scene.model.last_request().system, "plan");
    }
}

#[test]
fn no_path_leads_a_file_tool_out_of_the_workspace_even_under_yolo() {
    const OUTSIDE: &str = "outside the workspace";
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("../work2/private", "needle\n");
        scene.write("sub/inside", "");
        scene.shell("ln -s ../work2 out; ln -s ../work2/marker dangling; ln -s out/private link");
        scene.expect([
            (write("../work2/marker", ""), OUTSIDE),
            (write(scene.path("../work2/marker").to_str().unwrap(), ""), OUTSIDE),
            (write("out/marker", ""), OUTSIDE),
            (write("out/new/marker", ""), OUTSIDE),
            (write("dangling", ""), OUTSIDE),
            (write("missing/../out/marker", ""), OUTSIDE),
            (write("out/../work2/marker", ""), OUTSIDE),
            (edit("link", "needle", "x"), OUTSIDE),
            (read("link"), OUTSIDE),
            (grep("needle", "out"), OUTSIDE),
            (grep("needle", "."), "No line matches"),
            (glob("../work2/*"), OUTSIDE),
            (glob("{out,sub}/*"), OUTSIDE),
            (glob("*/../../work2/*"), "Error"),
            (glob("**/private"), "No file matches"),
            (read(scene.path("sub/../sub/inside").to_str().unwrap()), "empty"),
        ]);
        assert_eq!(fs::read_dir(scene.path("../work2")).unwrap().count(), 1);
    }
}

#[test]
fn dotenv_files_and_the_harnesss_folder_are_closed_and_git_is_read_only() {
    const CLOSED: &str = "off limits";
    for chapter in from(4) {
        let scene = chapter.scene();
        for name in [".env", "app/.env.local", ".harness/note", ".env.example"] {
            scene.write(name, "A=needle\n");
        }
        scene.shell("git init -q; ln -s .env alias; ln -s .git meta");
        scene.expect([
            (read(".env"), CLOSED),
            (read(".ENV"), CLOSED),
            (read("app/.env.local"), CLOSED),
            (read("alias"), CLOSED),
            (write(".env", ""), CLOSED),
            (grep("needle", ".env"), CLOSED),
            (read(".harness/note"), CLOSED),
            (write(".harness/note", ""), CLOSED),
            (write(".git/marker", ""), CLOSED),
            (write("meta/marker", ""), CLOSED),
            (write("app/.git", ""), CLOSED),
            (edit(".git/HEAD", "ref:", "fer:"), CLOSED),
            (read(".git/HEAD"), "ref:"),
            (read(".env.example"), "needle"),
            (write(".github/.gitignore", ""), "Wrote"),
        ]);
        assert_eq!(scene.result(grep("needle", ".")), ".env.example:1: A=needle");
    }
}

#[test]
fn a_template_for_dotenv_can_be_read() {
    let names = [".env.sample", ".env.template", ".env.local.example"];
    for chapter in from(4) {
        let scene = chapter.scene();
        names.iter().for_each(|name| scene.write(name, "PORT=\n"));
        scene.expect(names.map(|name| (read(name), "PORT=")));
    }
}
