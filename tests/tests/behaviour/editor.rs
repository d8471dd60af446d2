//! `--acp`, in raw JSON. `.ci/acp` drives it with the protocol's own client too.

use tests::acp::Client;
use tests::calls::*;
use tests::*;

fn opened(scene: &Scene, flags: &[&str]) -> (Client, Value) {
    let mut client = Client::start(scene, flags);
    let session = client.new_session(scene, json!([]));
    (client, session)
}

#[test]
fn a_turn_is_streamed_with_its_calls_its_diff_and_its_plan() {
    for chapter in from(35) {
        let scene = chapter.scene();
        scene.write("a", "keep\nold\n");
        scene.script([
            plan("Edit it").thinking("Hmm."),
            edit("a", "old", "new"),
            bash("echo '```'; touch b"),
            say("Done."),
        ]);
        let (mut client, session) = opened(&scene, &[]);
        client.choice = "allow_once";

        assert_eq!(client.prompt(&session, "Change it."), "end_turn");

        assert_eq!(
            [client.text_of("agent_thought_chunk"), client.text_of("agent_message_chunk")],
            ["Hmm.", "Done."]
        );
        let diff = json!([{ "type": "diff", "path": scene.path("a"), "oldText": "keep\nold\n", "newText": "keep\nnew\n" }]);
        let call = client.updates_of("tool_call")[1];
        assert_eq!(
            (&call["content"], &client.questions[0]["toolCall"]["toolCallId"]),
            (&diff, &call["toolCallId"])
        );
        assert_has(&client.questions[1].to_string(), "touch b");
        assert_has(
            &client.updates_of("tool_call_update").last().unwrap().to_string(),
            "\\n````\\n```\\n",
        );
        assert_eq!(client.updates_of("plan")[0]["entries"][0]["content"], "Edit it");
        assert_eq!(scene.read("a"), "keep\nnew\n");
        client.live.finish().success();
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn anything_but_an_offered_yes_is_a_no() {
    for chapter in from(35) {
        for choice in ["reject_once", "s", "yes"] {
            let scene = chapter.scene();
            scene.script_calls([bash("touch marker")]);
            let (mut client, session) = opened(&scene, &[]);
            client.choice = choice;
            assert_eq!(client.prompt(&session, "Go."), "end_turn");
            assert_eq!(client.updates_of("tool_call_update")[0]["status"], "failed");
            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn a_cancel_ends_a_command_or_a_question_and_the_session_goes_on() {
    for chapter in from(35) {
        let scene = chapter.scene();
        let tether = scene.tether("../tether");
        let command = tether.around("sleep 300");
        scene.script([bash(&command), write("marker", ""), say("Here.")]);
        let (mut client, session) = opened(&scene, &["--allow", "bash"]);

        let id = client.send_prompt(&session, "Wait.");
        tether.wait_until_started();
        assert_has(&client.prompt(&session, "Too early."), "under way");
        client.cancel(&session);
        assert_eq!(client.answer_to(id)["result"]["stopReason"], "cancelled");
        tether.wait_until_gone();

        let id = client.send_prompt(&session, "Write.");
        while client.next_message()["method"] != "session/request_permission" {}
        client.cancel(&session);
        assert_eq!(client.answer_to(id)["result"]["stopReason"], "cancelled");

        assert_eq!(client.prompt(&session, "Still there?"), "end_turn");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn closing_the_input_stops_a_turn_and_its_command() {
    for chapter in from(35) {
        let scene = chapter.scene();
        let tether = scene.tether("../tether");
        scene.script([bash(&tether.around("sleep 300"))]);
        let (mut client, session) = opened(&scene, &["--yolo"]);
        client.send_prompt(&session, "Wait.");
        tether.wait_until_started();
        client.live.finish().success();
        tether.wait_until_gone();
        assert_eq!(scene.log().turn_ends(), ["cancelled"]);
    }
}

#[test]
fn a_session_from_the_terminal_is_loaded_and_can_be_loaded_again() {
    for chapter in from(35) {
        let scene = chapter.scene();
        scene.results([bash("echo earlier")]);
        let id = json!(scene.log().path.file_stem().unwrap().to_str());
        scene.script([say("More.").forever()]);
        let mut client = Client::start(&scene, &[]);

        for history in ["done", "doneMore."] {
            client.updates.clear();
            let answer = client.call(
                "session/load",
                json!({ "sessionId": id, "cwd": scene.workspace, "mcpServers": [] }),
            );
            assert_eq!(
                (&answer["result"], client.text_of("agent_message_chunk").as_str()),
                (&json!({}), history)
            );
            assert_has(
                &client.updates_of("tool_call_update").last().unwrap().to_string(),
                "earlier",
            );
            assert_eq!(client.prompt(&id, "Go on."), "end_turn");
        }
        assert_eq!(scene.model.last_request().user_texts(), ["go", "Go on.", "Go on."]);
    }
}

#[test]
fn two_sessions_work_at_once_and_each_gets_its_own_words() {
    for chapter in from(35) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.model.script_for("Slow.", [glob("*").held(&gate), say("Late.")]);
        let (mut client, slow) = opened(&scene, &[]);
        let quick = client.new_session(&scene, json!([]));
        let id = client.send_prompt(&slow, "Slow.");
        gate.wait_for(1);

        assert_eq!(client.prompt(&quick, "/usage"), "end_turn");
        assert_has(&client.text_of("agent_message_chunk"), "0 steps");
        gate.open();
        assert_eq!(client.answer_to(id)["result"]["stopReason"], "end_turn");
    }
}

#[test]
fn a_bad_message_or_a_failed_turn_gets_an_error_and_the_session_goes_on() {
    for chapter in from(35) {
        let scene = chapter.scene();
        scene.script([http_error(401, "bad key"), say("It is").cut_off(), say("Fine.")]);
        let (mut client, session) = opened(&scene, &[]);
        for (line, code) in
            [(&b"{oops"[..], -32700), (b"\xff", -32700), (b"[]", -32600), (b"7", -32600)]
        {
            client.live.send([line, b"\n"].concat());
            assert_eq!(client.next_message()["error"]["code"], code);
        }
        let image = json!([{ "type": "image", "mimeType": "image/png", "data": "PGh0bWw+" }]);
        for (method, params, code) in [
            ("session/fly", json!({}), -32601),
            ("session/new", json!({ "cwd": "." }), -32602),
            ("session/load", json!({ "sessionId": "../x", "cwd": scene.workspace }), -32602),
            ("session/prompt", json!(7), -32602),
            ("session/prompt", json!({ "sessionId": session, "prompt": [] }), -32602),
            ("session/prompt", json!({ "sessionId": session, "prompt": image }), -32602),
        ] {
            assert_eq!(client.call(method, params)["error"]["code"], code, "{method}");
        }
        assert_has(&client.prompt(&session, "One."), "bad key");
        assert_eq!(client.prompt(&session, "Two."), "max_tokens");
        assert_eq!(client.prompt(&session, "/exit"), "end_turn");
        assert_eq!(client.prompt(&session, "Three."), "end_turn");
        assert_has(&scene.model.last_request().body, "Two.");
    }
}

#[test]
fn a_link_is_attached_as_a_path_is_and_opens_no_secret() {
    for chapter in from(35) {
        let scene = chapter.scene();
        scene.write("my 文件.rs", "the code");
        scene.write(".env", "leaked");
        scene.script([say("Seen.")]);
        let (mut client, session) = opened(&scene, &[]);
        let link = |name: &str| json!({ "type": "resource_link", "name": "x", "uri": format!("file://{}/{name}", scene.workspace.display()) });
        let prompt = json!([{ "type": "text", "text": "See" }, link("my%20%E6%96%87%E4%BB%B6.rs#L1"), link(".env")]);

        client.call("session/prompt", json!({ "sessionId": session, "prompt": prompt }));

        assert_has(&scene.model.last_request().body, "the code");
        assert_lacks(&scene.model.last_request().body, "leaked");
        assert_has(&client.text_of("agent_message_chunk"), "holds secrets");
    }
}

#[test]
fn the_folders_settings_and_the_editors_servers_wait_for_the_persons_trust() {
    for chapter in from(35) {
        for (choice, is_trusted) in [("reject_once", false), ("allow_once", true)] {
            let scene = chapter.scene();
            scene.project_settings(json!({ "allow": ["bash"] }));
            scene.script_calls([bash("touch marker")]);
            let mut server = mcp::entry("");
            server["name"] = "s".into();
            server["env"] = json!([{ "name": "A", "value": "b" }]);
            let mut client = Client::start(&scene, &[]);
            let session = client.new_session(&scene, json!([server]));
            client.choice = choice;

            assert_eq!(client.prompt(&session, "Go."), "end_turn");

            assert_has(&client.questions[0].to_string(), "Trust it?");
            assert_eq!([scene.exists("marker"), scene.exists("heard.jsonl")], [is_trusted; 2]);
            assert_eq!(scene.model.last_request().offers("mcp__s__echo"), is_trusted);
        }
    }
}
