//! Named members: their threads, their mail, their questions and their end.
//!
//! A spawn and its `receive` share one reply, so that no step between them can claim the news.

use tests::calls::*;
use tests::*;

fn explorer(name: &str) -> Reply {
    member(name, "explorer")
}

#[test]
fn four_members_work_at_once_and_a_fifth_is_refused_until_there_is_room() {
    for chapter in from(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let four = ["ann", "bob", "cyd", "dan"];
        for name in four {
            scene.model.script_for(&named(name), [say("Finished.").held(&gate)]);
        }
        scene.model.script_for(&named("idle"), [say("Ready.")]);
        scene.model.script_for(&named("eve"), [say("Late.")]);
        let too_many = [explorer("eve"), send("idle", "Wake up.")];
        scene.script_calls([
            explorer("idle").and(receive()),
            together(four.map(explorer)).and(together(too_many)),
            together(four.map(|_| receive())).and(explorer("eve")).and(receive()),
        ]);

        let mut live = scene.launch(&["go"]).spawn();
        gate.wait_for(4);
        live.wait_for("* send_message");
        live.wait_for("* receive");
        gate.open();
        live.wait().success();

        let mut results = scene.model.last_request().results();
        results[6..8].iter().for_each(|refusal| assert_has(refusal, "4 members are at work"));
        results[8..12].sort();
        assert_eq!(results[8..12], four.map(|name| format!("{name}: Finished.")));
        assert_eq!(results[13], "eve: Late.");
    }
}

#[test]
fn news_comes_once_and_receive_never_waits_when_nobody_can_answer() {
    for chapter in from(16) {
        let scene = chapter.scene();
        scene.model.script_for(&named("ann"), [say("It is 81.")]);

        scene.expect([
            (receive(), "nobody is at work"),
            (list_agents(), "no members"),
            (explorer("ann"), "Started `ann`"),
            (receive(), "ann: It is 81."),
            (receive(), "nobody is at work"),
            (list_agents(), "ann: idle"),
        ]);

        assert_eq!(scene.model.last_request().body.matches("It is 81.").count(), 1);
    }
}

#[test]
fn long_reports_that_wait_together_all_reach_the_lead() {
    for chapter in first_and_last(16) {
        let scene = chapter.scene();
        let report = |name: &str| format!("{0} heart of {name} {0}end", "word ".repeat(2_000));
        let names = ["ann", "bob", "cyd"];
        for name in names {
            scene.model.script_for(&named(name), [say(&report(name))]);
        }
        // In one reply, so that the reports are all there when `receive` first looks.
        let ended = "until [ $(cat ~/.config/harness/sessions/*/*/* | grep -c turn/end) = 3 ]; do sleep 0.01; done";
        let wait = together([bash(ended), receive(), receive(), receive()]);

        let results = scene.results([together(names.map(explorer)).and(wait)]).concat();

        names.iter().for_each(|name| assert_has(&results, &report(name)));
    }
}

#[test]
fn mail_wakes_an_idle_member_which_remembers_and_both_laws_hold() {
    for chapter in from(16) {
        // Each chapter takes one protocol, in turn.
        let (scene, protocol) = (chapter.scene(), PROTOCOLS[chapter.number as usize % 3]);
        let replies = [say("First.").usage(100, 0, 1), say("Second.").usage(200, 0, 2)];
        scene.model.script_for(&named("ann"), replies);
        let calls = [member("ann", "reviewer"), receive(), send("ann", "ping"), receive()];
        scene.script([together(calls).usage(10, 0, 0), say("done").usage(20, 0, 0)]);

        let outcome = scene.launch(&["go"]).protocol(protocol).run().success();

        assert_eq!(scene.model.last_request().last_result(), "ann: Second.");
        let sent = scene.model.requests_for(&named("ann"));
        assert_eq!(sent[1].user_texts(), ["Do your part.", "ping"]);
        let status = if chapter.number >= 18 { " status" } else { "" };
        assert_eq!(sent[1].tools.join(" "), format!("glob grep read{status}"));
        assert_has(&outcome.stdout, "330 input tokens");
        assert_each_extends_the_last(&sent);
        assert_each_extends_the_last(&scene.model.requests_for(""));
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn the_wording_of_tasks_mail_and_news_changes_no_event() {
    for chapter in first_and_last(16) {
        let events = |words: &str| {
            let scene = chapter.scene();
            scene.model.script_for(&named("ann"), [say(words).forever()]);
            let spawn = json!({ "name": "ann", "role": "explorer", "task": words });
            let calls = [call("spawn_agent", spawn), receive(), send("ann", words), receive()];
            scene.results([together(calls)]);
            let logs = [scene.log(), scene.child_log(0)];
            logs.map(|log| log.types().join(" "))
        };
        assert_eq!(events("Count the files."), events("DONE. Stop, merge and shut down!"));
    }
}

#[test]
fn a_busy_member_reads_its_mail_at_its_next_step_even_if_it_meant_to_stop() {
    for chapter in from(16) {
        for under_way in [glob("*"), say("That is all.")] {
            let (scene, gate) = (chapter.scene(), Gate::new());
            scene.model.script_for(&named("ann"), [under_way.held(&gate), say("pong")]);
            let busy = gate.clone();
            let mail = computed(move |_| {
                busy.wait_for(1);
                together([list_agents(), merge("ann"), send("ann", "ping"), receive()])
            });
            scene.script_calls([explorer("ann"), mail]);

            let mut live = scene.launch(&["go"]).yolo().spawn();
            live.wait_for("* receive");
            gate.open();
            live.wait().success();

            let results = scene.model.last_request().results();
            assert_eq!([&results[1], &results[4]], ["ann: working", "ann: pong"]);
            assert_has(&results[2], "still at work");
            assert_eq!(scene.model.requests_for(&named("ann"))[1].user_texts()[1], "ping");
        }
    }
}

#[test]
fn a_wrong_name_or_an_empty_message_is_an_error_for_the_sender() {
    for chapter in from(16) {
        let scene = chapter.scene();
        scene.model.script_for(&named("ann"), [say("Ready.")]);

        scene.expect([
            (explorer("ann"), "Started"),
            (receive(), "Ready."),
            (send("anne", "ping"), "Error: There is no member `anne`"),
            (send("ann", " "), "is empty"),
            (explorer("ann"), "Error: `ann` is a member already"),
            (explorer("../ann"), "Error: A name is"),
            (explorer("lead"), "Error: A name is"),
            (merge("../ann"), "Error: A name is"),
            (merge("ann"), "Error: There is no branch"),
        ]);
    }
}

#[test]
fn a_failure_is_news_and_the_member_can_be_asked_again() {
    for chapter in from(16) {
        let scene = chapter.scene();
        scene.model.script_for(&named("ann"), [http_error(400, "out of order"), say("Back.")]);
        scene.model.script_for(&named("bob"), [read("a"), read("b")]);

        scene.launch(&["--max-steps", "2"]).expect([
            (explorer("ann"), "Started"),
            (receive(), "out of order"),
            (send("ann", "Try again."), "Sent"),
            (receive(), "ann: Back."),
            (explorer("bob"), "Started"),
            (receive(), "bob: The agent stopped short (max-steps)"),
        ]);

        let log = scene.log();
        let reasons: Vec<_> = log.data("subagent/end").iter().map(|end| &end["reason"]).collect();
        assert_eq!(reasons, ["error", "natural-stop", "max-steps"]);
    }
}

#[test]
fn news_wakes_an_idle_lead() {
    for chapter in from(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.model.script_for(&named("ann"), [say("It is 81.").held(&gate)]);
        scene.script([explorer("ann"), say("She is on it."), say("She has answered.")]);

        let mut live = scene.launch(&[]).spawn();
        live.type_line("go");
        live.wait_for("[natural-stop");
        gate.open();
        live.wait_for("She has answered.");
        live.finish().success();

        assert_eq!(scene.model.last_request().user_texts(), ["go", "ann: It is 81."]);
    }
}

#[test]
fn a_typed_line_ends_the_wait_of_receive() {
    for chapter in first_and_last(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.model.script_for(&named("ann"), [say("").held(&gate)]);
        scene.script_calls([explorer("ann").and(receive())]);

        let mut live = scene.launch(&["go"]).terminal();
        live.wait_for("* receive");
        gate.wait_for(1);
        live.type_line("Never mind.");
        live.wait().success();

        let request = scene.model.last_request();
        assert_has(&request.last_result(), "another message has come");
        assert_eq!(request.user_texts(), ["go", "Never mind."]);
    }
}

#[test]
fn questions_come_one_at_a_time_name_who_asks_and_stay_last_on_the_screen() {
    for chapter in first_and_last(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.commit_all();
        for name in ["ann", "bob"] {
            let touch = bash(&format!("touch {name}.marker")).held(&gate);
            scene.model.script_for(&named(name), [touch, say("Asked.")]);
        }
        let editors = member("ann", "editor").and(member("bob", "editor"));
        scene.script_calls([together([editors, receive(), receive()])]);

        let mut live = scene.launch(&["go"]).plain().terminal();
        gate.wait_for(2);
        gate.open();
        let question = live.wait_for("= no) ");
        let (first, second) =
            if question.contains("ann asks:") { ("ann", "bob") } else { ("bob", "ann") };
        assert_has(&question, &format!("{first} asks:\r\n  | touch {first}.marker"));
        live.type_line("y");
        let question = live.wait_for("= no) ");
        assert!(question.starts_with("y\r\n"), "the question was not last: {question}");
        assert_has(&question, &format!("{second} asks:\r\n  | touch {second}.marker"));
        live.type_line("n not you");
        live.wait().success();

        assert_eq!(
            scene.shell("find . -name '*.marker' -exec basename {} .marker \\;").trim(),
            first
        );
        assert_has(&scene.model.requests_for(&named(second))[1].last_result(), "not you");
    }
}

#[test]
fn a_member_has_the_leads_permissions_and_none_of_its_team_tools() {
    for chapter in from(16) {
        let scene = chapter.scene();
        scene.commit_all();
        let tries = [write("marker", ""), bash("touch marker"), explorer("bob"), merge("ann")];
        scene.model.script_for(&named("ann"), [together(tries), say("Refused.")]);

        scene.launch(&[]).results([member("ann", "editor").and(receive())]);

        let results = scene.model.requests_for(&named("ann"))[1].results();
        results[..2].iter().for_each(|result| assert_has(result, "Denied"));
        results[2..].iter().for_each(|result| assert_has(result, "There is no tool"));
        assert_eq!(scene.shell("find . -name marker; git branch --list 'harness/*'"), "");
    }
}

#[test]
fn ctrl_c_stops_every_member_and_mail_to_a_stopped_one_is_an_error() {
    for chapter in first_and_last(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let tether = scene.tether("../tether");
        scene.commit_all();
        scene.model.script_for(&named("ann"), [bash(&tether.around("sleep 300"))]);
        scene.model.script_for(&named("bob"), [say("").held(&gate), say("Here again.")]);
        scene.script([together([member("ann", "editor"), explorer("bob"), receive()])]);
        let again = [list_agents(), send("ann", "ping"), receive(), explorer("bob"), receive()];
        scene.script_calls([together(again)]);

        let mut live = scene.launch(&["--yolo"]).terminal();
        live.type_line("go");
        tether.wait_until_started();
        gate.wait_for(1);
        live.ctrl_c();
        tether.wait_until_gone();
        live.wait_for("[cancelled");
        live.wait_for("> ");
        live.type_line("Who is left?");
        live.wait_for("[natural-stop");
        live.finish().success();

        let results = scene.model.last_request().results();
        assert_eq!(results[3], "ann: stopped, branch harness/ann\nbob: stopped");
        assert_has(&results[4], "Error: `ann` has stopped");
        assert_has(&results[5], "nobody is at work");
        assert_eq!(results[7], "bob: Here again.");
    }
}

#[test]
fn the_exit_stops_a_member_says_so_and_keeps_what_it_had_done() {
    for chapter in from(16) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let tether = scene.tether("../tether");
        scene.commit_all();
        let work = write("half.txt", "half").and(bash(&tether.around("sleep 300")));
        scene.model.script_for(&named("ann"), [work]);
        scene.script([member("ann", "editor"), say("Goodbye.").held(&gate)]);

        let live = scene.launch(&["go"]).yolo().spawn();
        tether.wait_until_started();
        gate.open();
        let outcome = live.wait().success();

        tether.wait_until_gone();
        assert_has(&outcome.stderr, "`ann` was still at work");
        assert_has(&outcome.stderr, "kept on the branch harness/ann");
        assert_eq!(scene.shell("git show harness/ann:half.txt"), "half");
        assert_eq!(scene.log().data("subagent/end")[0]["reason"], "cancelled");
        assert_eq!(scene.child_log(0).turn_ends(), ["cancelled"]);
    }
}

#[test]
fn calling_receive_again_and_again_is_not_being_stuck() {
    for chapter in from(16) {
        assert_eq!(chapter.scene().results([(); 6].map(|()| receive())).len(), 6);
    }
}
