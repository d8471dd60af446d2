//! Turns and steps: why a turn ends, what it used, and how it is drawn.

use tests::calls::*;
use tests::*;

#[test]
fn a_turn_is_one_input_and_a_step_is_one_model_call_with_its_tools() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([read("a").and(read("b")), say("One."), say("Two.")]);
        scene.launch(&[]).input("first\n\n/help\nsecond\n").run().success();

        assert_eq!(
            scene
                .log()
                .types_of(&["turn/", "step/", "user/", "assistant/", "tool/result"])
                .join(" "),
            "turn/start \
             step/start user/message assistant/message tool/result tool/result step/end \
             step/start assistant/message step/end turn/end \
             turn/start step/start user/message assistant/message step/end turn/end"
        );
    }
}

#[test]
fn each_way_to_end_has_its_reason_and_its_exit_status() {
    let cases = [
        ("natural-stop", 0, vec![read("a"), say("Done.")]),
        ("max-steps", 3, vec![read("a"), read("b")]),
        ("max-tokens", 3, vec![say("I was going to").cut_off()]),
        ("error", 1, vec![read("a"), http_error(400, "no")]),
    ];
    for chapter in from(6) {
        for (reason, status, replies) in &cases {
            let scene = chapter.scene();
            scene.script(replies.clone());
            let outcome = scene.run(&["--max-steps", "2", "go"]).exits(*status);

            assert_has(&outcome.stdout, &format!("[{reason}: {} step", replies.len()));
            assert_eq!(scene.log().turn_ends(), [*reason]);
            assert_eq!(scene.log().data("step/end").len(), replies.len());
        }
    }
}

#[test]
fn a_turn_that_nobody_reads_ends_as_interrupted() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let latch = scene.latch("reader-gone");
        scene.script([bash(&latch.command())]);
        let reader = "read -n 1; exec <&-; echo > reader-gone";
        scene.launch(&["go"]).yolo().read_by(reader).run().exits(3);

        assert_eq!(scene.log().turn_ends(), ["interrupted"]);
    }
}

#[test]
fn a_turn_ends_with_its_own_tokens_and_cost_and_usage_sums_the_session() {
    for chapter in from(6) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            scene.script([read("a").usage(1000, 0, 100), say("One.").usage(2000, 900, 200)]);
            scene.script([say("Two.").usage(4000, 3000, 50)]);
            let launch = scene.launch(&[]).protocol(protocol).env("LLM_PRICES", "10,1,100");
            let shown = launch.input("one\ntwo\n/usage\n").run().success().stdout;

            for line in [
                "2 steps, 3000 input tokens (900 cached), 300 output (0 reasoning), $0.0519",
                "1 step, 4000 input tokens (3000 cached), 50 output (0 reasoning), $0.0180",
                "3 steps, 7000 input tokens (3900 cached), 350 output (0 reasoning), $0.0699",
            ] {
                assert_has(&shown, line);
            }
        }
    }
}

#[test]
fn usage_counts_a_resumed_log_and_shows_no_cost_without_prices() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("One.").usage(100, 0, 10)]);
        scene.run(&["one"]).success();
        let earlier = std::fs::read_to_string(scene.log().path).unwrap();
        scene.write("log", earlier.replace("\"reasoning\":0", "\"reasoning\":7"));

        scene.script([say("Two.").usage(200, 100, 20)]);
        let shown =
            scene.launch(&["--resume", "log"]).input("two\n/usage\n").run().success().stdout;
        assert_has(&shown, "2 steps, 300 input tokens (100 cached), 30 output (7 reasoning)");
        assert_lacks(&shown, "$");
    }
}

#[test]
fn tokens_that_were_not_reported_are_not_shown_as_zero() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let launch = scene.launch(&["hi"]).env("LLM_PROVIDER", "offline");
        assert_has(&launch.run().success().stdout, "1 step, tokens not reported");
    }
}

#[test]
fn tree_and_replay_draw_the_turns_and_steps() {
    let tree = "\
session
  turn 1
    step 1
      user: first
      model calls read, write
    step 2
      model: One.
    end: natural-stop
  turn 2
    step 1
      user: second
    end: error
";
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([read("a").and(write("b", "")), say("One.\nMore."), http_error(400, "no")]);
        let launch = scene.launch(&["--transcript", "log"]);
        let shown = launch.input("first\nsecond\n/tree\n/help\n").run().success().stdout;

        for part in [tree, "/tree ", "/usage "] {
            assert_has(&shown, part);
        }
        assert_has(&scene.run(&["--replay", "log"]).success().stdout, tree);
    }
}

#[test]
fn a_new_price_does_not_change_what_was_spent_and_a_gap_is_admitted() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("ok").usage(1000, 0, 0).forever()]);
        scene.launch(&["one"]).env("LLM_PRICES", "1,0,0").run().success();

        for (prices, sum) in [("20,0,0", ", $0.0210"), ("", ", at least $0.0210")] {
            let launch = scene.launch(&["--continue"]).env("LLM_PRICES", prices);
            assert_has(&launch.input("more\n/usage\n").run().success().stdout, sum);
        }
    }
}
