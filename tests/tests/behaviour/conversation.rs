//! The conversation loop.

use tests::*;

#[test]
fn every_request_holds_the_whole_conversation_on_every_protocol() {
    for chapter in from(1) {
        for (protocol, stream) in PROTOCOLS.into_iter().flat_map(|p| [(p, "1"), (p, "0")]) {
            let scene = chapter.scene();
            scene.script([say("Hello, Ada.").thinking("A greeting."), say("You are Ada.")]);
            let launch = scene.launch(&[]).protocol(protocol).env("LLM_STREAM", stream);
            let outcome = launch.input("I am Ada.\nWho am I?\n").run().success();

            assert_has(&outcome.stdout, "You are Ada.");
            let requests = scene.model.requests();
            assert_eq!((requests[1].protocol, requests[1].stream), (protocol, stream == "1"));
            assert!(requests[1].extends(&requests[0]));
            assert_eq!(
                requests[1].messages,
                [
                    Message::User("I am Ada.".into()),
                    Message::Assistant { text: "Hello, Ada.".into(), calls: Vec::new() },
                    Message::User("Who am I?".into()),
                ]
            );
        }
    }
}

#[test]
fn a_reply_is_shown_while_it_streams() {
    for chapter in from(1) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script([say("Half a thought").held(&gate)]);
        let mut live = scene.launch(&["hello"]).spawn();
        live.wait_for("Half a thought");
        gate.open();
        assert_eq!(live.wait().success().stdout.matches("Half a thought").count(), 1);
    }
}

#[test]
fn commands_and_blank_lines_are_not_sent_but_a_path_is() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Sorry.")]);
        let input = "\n  \n/help\n/nonsense\n/usr/bin/x crashes\n/exit\nnever sent\n";
        let outcome = scene.launch(&[]).input(input).run().success();

        assert_has(&outcome.stdout, "/exit");
        assert_has(&outcome.stderr, "/nonsense");
        assert_eq!(scene.model.last_request().user_texts(), ["/usr/bin/x crashes"]);
    }
}

#[test]
fn piped_input_reads_the_same_however_it_was_saved() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Yes.").forever()]);
        let input = b"\xef\xbb\xbfone\r\n\r\ncaf\xe9\r\nthree";
        assert_has(&scene.launch(&[]).input(input).run().success().stderr, "stty iutf8");
        assert_eq!(scene.model.last_request().user_texts(), ["one", "three"]);
    }
}

#[test]
fn the_conversation_goes_on_after_a_failed_turn_and_an_empty_reply() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([http_error(400, "not today"), say(" ").cut_off(), say("Here I am.")]);
        let launch = scene.launch(&[]).protocol(Protocol::Messages);
        let outcome = launch.input("one\ntwo\nthree\n").run().success();

        assert_has(&outcome.stderr, "not today");
        assert_has(&outcome.stdout, "Here I am.");
        assert_eq!(scene.model.last_request().user_texts(), ["one", "two", "three"]);
    }
}

#[test]
fn a_busy_server_is_sent_the_same_request_again() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([http_error(429, "slow down"), http_error(503, "busy"), say("At last.")]);
        let outcome = scene.run(&["hello"]).success();

        assert_has(&outcome.stderr, "slow down");
        assert_has(&outcome.stdout, "At last.");
        let requests = scene.model.requests();
        assert_eq!(requests[0].body, requests[2].body);
    }
}

#[test]
fn a_line_past_the_limit_is_refused_and_the_next_is_sent() {
    for chapter in first_and_last(1) {
        let scene = chapter.scene();
        scene.script([say("Yes.")]);
        let outcome = scene.launch(&[]).input("x".repeat(9 << 20) + "\nshort\n").run().success();
        assert_has(&outcome.stderr, "8 MiB");
        assert_eq!(scene.model.last_request().user_texts(), ["short"]);
    }
}

#[test]
fn a_terminal_gets_a_prompt_and_ctrl_d_leaves() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Good morning.")]);
        let mut terminal = scene.launch(&[]).terminal();
        terminal.wait_for("> ");
        terminal.type_line("hello");
        terminal.wait_for("Good morning.");
        terminal.wait_for("> ");
        terminal.finish().success();
    }
}
