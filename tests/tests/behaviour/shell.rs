//! The `bash` tool: no command can hang the harness, flood it or outlive it.

use tests::*;

#[test]
fn a_result_has_both_streams_in_order_and_how_the_command_ended() {
    for chapter in from(2) {
        chapter.scene().expect([
            (bash("echo a; echo b >&2; printf c; exit 7"), "a\nb\nc\n[exit code 7]"),
            (bash("no-such-program"), "[exit code 127]"),
            (bash("kill -KILL $$"), "[killed by signal 9]"),
            (bash("mkdir sub; cd sub; export A=1 # a comment"), "[exit code 0]"),
            (bash("echo \"${PWD##*/} ${A:-unset}\""), "work unset\n"),
            (bash("yes | head -n 1"), "y\n[exit code 0]"),
        ]);
    }
}

#[test]
fn a_command_that_reads_gets_nothing_and_takes_none_of_the_users_input() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script([bash("cat; read x; echo over"), say("First."), say("Second.")]);
        let mut live = scene.launch(&[]).yolo().spawn();
        live.type_line("go");
        live.wait_for("First.");
        live.type_line("again");
        live.finish().success();

        let request = scene.model.last_request();
        assert_eq!(request.results(), ["over\n[exit code 0]"]);
        assert_eq!(request.user_texts(), ["go", "again"]);
    }
}

#[test]
fn a_command_that_wants_the_terminal_or_an_editor_fails_at_once() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.shell("git init -q; git config user.name a; git config user.email a@example.invalid");
        scene.script_calls([bash("read x </dev/tty").and(bash("git commit --allow-empty"))]);
        scene.launch(&["go"]).yolo().env("EDITOR", "sleep 300;").terminal().wait().success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "[exit code 1]");
        assert_has(&results[1], "empty commit message");
    }
}

#[test]
fn a_child_left_in_the_background_is_not_waited_for_and_is_killed() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        scene.script_calls([bash(&tether.around("sleep 300 & echo started"))]);
        let mut live = scene.launch(&[]).yolo().spawn();
        live.type_line("go");

        assert_eq!(scene.model.wait_for_request(2).last_result(), "started\n[exit code 0]");
        tether.wait_until_gone();
        live.finish().success();
    }
}

#[test]
fn a_child_that_leaves_the_group_with_the_pipe_is_not_waited_for() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        let latch = scene.latch("latch");
        // With job control on, a background job gets a process group of its own.
        let result = scene.result(bash(&format!("set -m; {} & echo started", latch.command())));
        latch.release();
        assert_has(&result, "started\n");
    }
}

#[test]
fn a_timeout_kills_the_whole_pipeline_and_keeps_what_it_printed() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        let command = tether.around("trap '' TERM INT; echo before; (sleep 300) | cat");
        scene.script_calls([call("bash", json!({ "command": command, "timeout_s": 2 }))]);
        let mut live = scene.launch(&[]).yolo().spawn();
        live.type_line("go");

        assert_has(&scene.model.wait_for_request(2).last_result(), "before\n[timed out");
        tether.wait_until_gone();
        live.finish().success();
    }
}

#[test]
fn however_the_harness_is_killed_the_commands_whole_group_ends() {
    for chapter in from(2) {
        for signal in [Signal::KILL, Signal::TERM, Signal::HUP, Signal::INT] {
            let scene = chapter.scene();
            let tether = scene.tether("tether");
            let command =
                format!("trap '' TERM HUP INT; {}", tether.around("sleep 300 | cat & wait"));
            scene.script([bash(&command)]);
            let live = scene.launch(&["go"]).yolo().spawn();
            tether.wait_until_started();

            live.signal(signal);
            tether.wait_until_gone();
            assert_ne!(live.wait().code, Some(0));
        }
    }
}

#[test]
fn a_long_result_keeps_both_ends_whole_characters_and_a_true_count() {
    for chapter in from(2) {
        let result = chapter.scene().result(bash("echo top; yes 你好 | head -n 30000; echo end"));

        assert!(result.len() <= 30_000 && result.len() > 29_000, "{} bytes", result.len());
        assert!(result.starts_with("top\n") && result.ends_with("end\n[exit code 0]"));
        assert_lacks(&result, "\u{fffd}");
        let (head, rest) = result.split_once("\n[... ").unwrap();
        let (count, tail) = rest.split_once(" bytes left out ...]\n").unwrap();
        // From s31, a line there says where all of it is saved.
        let tail = if chapter.number >= 31 { tail.split_once('\n').unwrap().1 } else { tail };
        let whole = "top\nend\n[exit code 0]".len() + "你好\n".len() * 30_000;
        let counted = head.len() + count.parse::<usize>().unwrap() + tail.len();
        // A character that is split where the middle was dropped may count as a few bytes more.
        assert!((whole..whole + 12).contains(&counted), "{counted} of {whole}");
    }
}

#[test]
fn output_is_decoded_once_and_leniently() {
    for chapter in from(2) {
        chapter.scene().expect([
            (bash(r"printf '\344\275'; env true; printf '\240'"), "你\n"),
            (bash(r"printf 'a\377b'"), "a\u{fffd}b"),
        ]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_small_while_a_command_prints_200_megabytes() {
    for chapter in first_and_last(2) {
        let flood = bash("yes 0123456789 | head -c 200000000");
        let results = chapter.scene().results([flood, bash("grep VmHWM /proc/$PPID/status")]);
        assert_has(&results[0], "bytes left out");
        let kilobytes: u64 = results[1].split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!(kilobytes < 40_000, "{kilobytes} kB");
    }
}

#[test]
fn a_missing_program_is_named() {
    for chapter in from(2) {
        let scene = chapter.scene();
        let mut cases = vec![(bash("true"), "`bash`")];
        if chapter.number >= 3 {
            cases.push((calls::glob("*"), "`git`"));
        }
        scene.launch(&[]).yolo().env("PATH", scene.path("no-programs")).expect(cases);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_shell_that_insists_on_the_terminal_is_killed_and_not_waited_for() {
    for chapter in from(2) {
        let scene = chapter.scene();
        // On a busy machine, the watchdog may not have set its trap yet.
        let group = "read -a stat </proc/$$/stat; status=/proc/${stat[4]}/status";
        let wait = "until grep -q 'SigCgt.*3.....$' $status; do :; done";
        scene.script_calls([bash(&format!("{group}; {wait}; bash --norc -ic true"))]);
        scene.launch(&["go"]).yolo().terminal().wait().success();
        assert_has(&scene.model.last_request().last_result(), "killed by signal 9");
    }
}

#[test]
fn a_command_that_ended_while_the_harness_was_suspended_did_not_time_out() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        // The helper leaves the group, and wakes the harness only after the deadline.
        let wake = "set -m; (sleep 4; kill -CONT $PPID) >/dev/null 2>&1 &";
        let command = format!("{wake} kill -STOP $PPID; echo done");
        let result = scene.result(call("bash", json!({ "command": command, "timeout_s": 3 })));
        assert_has(&result, "done\n[exit code 0]");
    }
}

#[test]
fn a_progress_bar_keeps_only_its_last_frame() {
    for chapter in from(2) {
        let scene = chapter.scene();
        let command = r"printf '\r%s of 9000' {1..9000}; printf '\nerror\r\nend\r'";
        assert_eq!(scene.result(bash(command)), "9000 of 9000\nerror\r\nend\r\n[exit code 0]");
    }
}

#[test]
fn a_command_that_signals_its_own_group_is_still_killed() {
    for chapter in first_and_last(2) {
        for signal in ["USR1", "ALRM", "STOP"] {
            let scene = chapter.scene();
            let tether = scene.tether("tether");
            let command = tether.around(&format!("trap '' USR1 ALRM; kill -{signal} 0; sleep 300"));
            scene.script_calls([call("bash", json!({ "command": command, "timeout_s": 1 }))]);
            let mut live = scene.launch(&[]).yolo().spawn();
            live.type_line("go");

            tether.wait_until_gone();
            live.finish().success();
        }
    }
}

#[test]
fn a_command_too_long_for_the_system_is_told_the_limit() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        let command = format!("touch marker # {}", "x".repeat(1_100_000));
        scene.script([bash(&command), say("I will split it.")]);
        let window: &[&str] =
            if chapter.number < 10 { &[] } else { &["--context-window", "9000000"] };

        scene.launch(window).yolo().input("Go.\n").run().success();

        assert_has(&scene.model.last_request().last_result(), "128 KiB");
        assert!(!scene.exists("marker"));
    }
}
