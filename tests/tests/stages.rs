//! The checker of the stages passes right programs, fails wrong ones, and says why.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{fs, iter};

use tests::*;

/// The first chapter that passes each stage.
const CHAPTERS: [u32; 9] = [1, 2, 3, 4, 5, 7, 9, 10, 17];

static CHECKER: LazyLock<PathBuf> =
    LazyLock::new(|| build(&root(), &["stage"], &[]).unwrap().remove("stage").unwrap());

fn scene() -> Scene {
    all()[0].scene()
}

/// The limit on time is long, so that a busy machine fails no right program.
fn checker<'a>(scene: &'a Scene, arguments: &[&str]) -> Launch<'a> {
    scene.launch_program(CHECKER.clone()).args(arguments).env("STAGE_TIMEOUT_S", "60")
}

fn check(scene: &Scene, stage: usize, command: &[&str]) -> Outcome {
    checker(scene, &[&stage.to_string(), "--"]).args(command).run()
}

/// Asserts that the checker fails in this stage, and points to a section that exists.
#[track_caller]
fn assert_fails(outcome: Outcome, stage: usize, reason: &str) -> String {
    let report = outcome.exits(1).stdout;
    assert_has(&report, &format!("Stage {stage} failed."));
    assert_has(report.split_once("\nExpected ").unwrap().1, reason);
    let (_, section) = report.split_once("  FAILED  ").unwrap();
    let (_, text) = report.split_once("\nRead ").unwrap();
    let text = fs::read_to_string(root().join(text.split('#').next().unwrap())).unwrap();
    assert_has(&text, &format!("\n## {}\n", section.lines().next().unwrap()));
    report
}

fn python_agent() -> String {
    fs::read_to_string(root().join("stages/python/agent.py")).unwrap()
}

#[test]
fn it_lists_the_stages_with_their_texts_and_chapters() {
    let output = std::process::Command::new(&*CHECKER).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<&str> = listing.lines().filter(|line| line.starts_with("  ")).collect();
    assert_eq!(rows.len(), CHAPTERS.len());
    for (row, chapter) in iter::zip(rows, CHAPTERS) {
        assert_has(row, &format!("after s{chapter:02}"));
        let text = fs::read_to_string(root().join(row.rsplit(' ').next().unwrap())).unwrap();
        assert_has(&text, &format!("[s{chapter:02}]"));
    }
}

#[test]
fn a_wrong_command_line_is_explained() {
    let scene = scene();
    for (arguments, reason) in [
        (&["0", "--", "true"][..], "there is no stage"),
        (&["10", "--", "true"], "there is no stage"),
        (&["1"], "give `--`"),
        (&["1", "true", "true"], "give `--`"),
        (&["1", "--", "cargo", "run"], "build it first"),
    ] {
        assert_has(&checker(&scene, arguments).run().exits(2).stderr, reason);
    }
}

#[test]
fn the_first_chapter_passes_the_first_stage_and_its_failure_in_the_second_shows_the_request() {
    for chapter in only(1) {
        let binary = chapter.binary().display().to_string();
        assert_has(&check(&scene(), 1, &[&binary]).success().stdout, "Stage 1 passed.");
        let report = assert_fails(check(&scene(), 2, &[&binary]), 2, "`tools`");
        assert_has(&report, r#"messages[1]: {"role":"user","content":"Say hello."}"#);
    }
}

#[test]
fn a_program_that_is_missing_never_calls_crashes_or_floods_is_told_so() {
    let scene = scene();
    assert_fails(check(&scene, 1, &["./nothing"]), 1, "a program that can be run");
    for (script, reason, printed) in [
        ("echo hello", "a request to the model, but your program ended", "    hello\n"),
        ("printf 'oh \\033[2Jno' >&2; kill -KILL $$", "SIGKILL", "oh \u{fffd}[2Jno"),
        ("yes flood", "printed over 16 MiB", "    flood\n"),
    ] {
        let report = assert_fails(check(&scene, 1, &["bash", "-c", script]), 1, reason);
        assert_has(&report, printed);
        assert!(report.len() < 2000, "{report}");
    }
}

#[test]
fn a_program_that_hangs_is_given_up_on() {
    let scene = scene();
    let launch = checker(&scene, &["1", "--", "bash", "-c", "sleep 300"]);
    assert_fails(launch.env("STAGE_TIMEOUT_S", "1").run(), 1, "nothing happened for 1 s");
}

#[test]
fn a_program_gets_no_key_and_a_folder_that_is_then_removed() {
    let scene = scene();
    scene.write("agent.sh", format!("env >'{}'; touch litter", scene.path("seen").display()));
    let launch = checker(&scene, &["1", "--", "bash", "agent.sh"]);

    launch.env("LLM_API_KEY", "hunter2").env("ANY_OTHER", "hunter2").run().exits(1);

    assert_has(&scene.read("seen"), "LLM_MODEL=stage-model");
    assert_lacks(&scene.read("seen"), "hunter2");
    assert_lacks(&scene.read("seen"), &format!("HOME={}", scene.shell("echo $HOME")));
    assert_eq!(scene.shell("ls -A . \"$TMPDIR\" | grep -v :"), "agent.sh\nseen\n\n");
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_behind_after_a_failure_or_ctrl_c() {
    for is_interrupted in [false, true] {
        let scene = scene();
        let (tether, latch) = (scene.tether("tether"), scene.latch("latch"));
        // With `set -m`, the job leaves the program's process group.
        let script = format!("set -m; ({}) & {}", tether.around("sleep 300"), latch.command());
        let mut live = checker(&scene, &["1", "--", "bash", "-c", &script]).spawn();
        tether.wait_until_started();

        if is_interrupted {
            live.ctrl_c();
        } else {
            latch.release();
        }

        live.finish().exits(if is_interrupted { 130 } else { 1 });
        tether.wait_until_gone();
        assert_eq!(scene.shell("ls -A \"$TMPDIR\""), "");
    }
}

#[test]
fn the_starting_point_reaches_the_model_and_is_told_what_to_send() {
    let start = build(&root(), &["agent"], &[]).unwrap().remove("agent").unwrap();
    assert_fails(check(&scene(), 1, &[start.to_str().unwrap()]), 1, "`messages`");
}

/// Our chapters ask from s02, and the checks pass `--yolo` only from stage 4.
fn check_chapter(stage: usize, chapter: &Chapter) -> Outcome {
    let binary = chapter.binary();
    let yolo: &[&str] = if chapter.number >= 2 && stage < 4 { &["--yolo"] } else { &[] };
    check(&scene(), stage, &[&[binary.to_str().unwrap()], yolo].concat())
}

#[test]
#[ignore = "runs the stages many times"]
fn each_chapter_passes_its_stage_and_the_one_before_fails_it() {
    let last = all().last().unwrap().number;
    for (stage, number) in iter::zip(1.., CHAPTERS).chain([(9, last)]) {
        for chapter in only(number) {
            check_chapter(stage, chapter).success();
        }
    }
    for (stage, number) in iter::zip(1.., CHAPTERS) {
        for chapter in only(number - 1) {
            assert_fails(check_chapter(stage, chapter), stage, "");
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn the_second_agent_passes_all_nine_by_way_of_the_script_and_each_check_has_its_section() {
    let mut script = std::process::Command::new(root().join("scripts/stage"));
    script.current_dir(root().join("stages")).env("STAGE_TIMEOUT_S", "60");
    let output = script.args(["9", "--", "python3", "python/agent.py"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));

    let headings =
        scene().shell(&format!("cd '{}'; grep -h '^## ' stages/[1-9]-*", root().display()));
    let sections = headings.lines().map(|line| &line[3..]).filter(|line| *line != "Worth knowing");
    let checks = report.lines().filter_map(|line| line.strip_prefix("  ok      "));
    assert_eq!(checks.collect::<Vec<_>>(), sections.collect::<Vec<_>>());
}

/// Runs the stages on the second agent, with each pair's first text replaced by its second.
fn check_changed(stage: usize, changes: &[(&str, &str)]) -> Outcome {
    let mut source = python_agent();
    for (old, new) in changes {
        assert_eq!(source.matches(old).count(), 1, "in agent.py: {old}");
        source = source.replace(old, new);
    }
    let scene = scene();
    scene.write("agent.py", source);
    // It has permissions, so it needs the `--yolo` that comes with stage 4.
    check(&scene, stage.max(4), &["python3", "agent.py"])
}

/// Each mistake is a right text of the second agent, a wrong one, and what the checker must say.
fn assert_caught(stage: usize, mistakes: &[(&str, &str, &str)]) {
    for (right, wrong, reason) in mistakes {
        println!("with the mistake: {wrong}");
        assert_fails(check_changed(stage, &[(right, wrong)]), stage, reason);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_right_program_passes_with_a_huge_prompt_and_other_forms_of_message() {
    let changes = [
        ("do the task.\"", "do the task.\" * 1000"),
        (r#""role": "system""#, r#""role": "developer""#),
        (r#""user", "content": text"#, r#""user", "content": [{"type": "text", "text": text}]"#),
        ("**body}).encode()", "**body}, indent=8, sort_keys=True).encode()"),
        // An iterator makes the body chunked.
        ("Request(url, data, headers)", "Request(url, iter([data]), headers)"),
    ];
    check_changed(8, &changes).success();
}

#[test]
#[ignore = "needs python3"]
fn stage_1_catches_a_forgotten_reply_an_ignored_error_and_a_wrong_path() {
    assert_caught(
        1,
        &[
            ("self.record(reply)", "pass", "no `assistant` message"),
            (r#"sys.exit(f"error: {url} answered"#, r#"sys.exit(0); (f""#, "other than 0"),
            (r#""/chat/completions""#, r#""/v1/chat/completions""#, "/v1/v1/chat"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_2_catches_a_lost_id_a_dropped_call_lost_errors_and_a_step_too_many() {
    assert_caught(
        2,
        &[
            (r#""tool_call_id": call["id"], "#, "", "a `tool_call_id`"),
            (r#"in reply["tool_calls"]:"#, r#"in reply["tool_calls"][:1]:"#, "`call_3` has none"),
            ("done.stdout + done.stderr", "done.stdout", "standard error"),
            ("options.max_steps)", "options.max_steps + 1)", "got another request"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_3_catches_an_ambiguous_edit_and_a_crash_on_broken_json() {
    assert_caught(
        3,
        &[
            ("if matches != 1:", "if matches == 0:", "occurs twice"),
            ("(ToolError, OSError, ValueError)", "(ToolError, OSError)", "your program ended"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_4_catches_a_chained_command_a_link_and_paths_compared_as_strings() {
    let as_strings = "str(path).startswith(os.getcwd())";
    assert_caught(
        4,
        &[
            (r#"";&|<>$`()\n""#, r#""""#, "does not cover"),
            ("Path(name).resolve()", "Path(os.path.abspath(name))", "link leads out"),
            ("path.is_relative_to(Path.cwd())", as_strings, "../work-private leads out"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_5_catches_a_call_without_a_result_and_a_repair_that_is_not_logged() {
    let repair = r#"self.record(result(call, "Error"#;
    assert_caught(
        5,
        &[
            ("in unanswered.values():", "in []:", "`call_2` has none"),
            (repair, r#"self.apply(result(call, "Error"#, "has none"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_6_catches_a_clock_in_the_prompt() {
    let with_clock = r#"[{"role": "system", "content": shell("date")[1]}, self.system,"#;
    assert_caught(
        6,
        &[("[self.system,", with_clock, "messages[0] to be as in the request before")],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_7_catches_a_childs_steps_in_the_lead_and_a_tool_that_is_only_hidden() {
    let answer = "return child.turn(task) or";
    assert_caught(
        7,
        &[
            (answer, "return child.turn(task) + str(child.history) or", "none of the subagent's"),
            ("if tool not in self.tools:", "if tool not in TOOLS:", "was not offered"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_8_catches_a_cut_between_a_call_and_its_result_a_lost_task_and_no_compaction() {
    assert_caught(
        8,
        &[
            ("cut = steps[-1]", "cut = len(self.history) - 6", "each result to follow its call"),
            ("[user(task), ", "[", "the task, word for word"),
            ("self.compact(task)", "pass", "to fit the window"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn stage_9_catches_trust_in_the_model_and_a_failure_that_it_is_not_shown() {
    assert_caught(
        9,
        &[
            ("if status == 0:", "if True:", "another round"),
            (r"\n{printed}", "", "the version is missing"),
        ],
    );
}
