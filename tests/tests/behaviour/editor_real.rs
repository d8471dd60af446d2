//! The Agent Client Protocol's own client, and the vendors' own types. `.ci/acp` installs them.

use tests::calls::*;
use tests::*;

const GIF: &str = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";

fn python<'a>(scene: &'a Scene, script: &str) -> Launch<'a> {
    let script = root().join("tests/fixtures/acp").join(script);
    scene.launch_program("python3".into()).args(&[script.to_str().unwrap()])
}

/// Gives all that the client was told.
fn drive(scene: &Scene, plan: Value) -> Vec<Value> {
    let agent = scene.chapter.binary();
    let outcome = python(scene, "client.py")
        .args(&[agent.to_str().unwrap(), &plan.to_string()])
        .run()
        .success();
    assert_lacks(&outcome.stderr, "OBJECTION");
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn turn(text: &str, choose: &str) -> Value {
    json!({ "prompt": [{ "type": "text", "text": text }], "choose": choose })
}

fn words(told: &[Value]) -> String {
    each(told, "/content/text").iter().map(|piece| piece.as_str().unwrap()).collect()
}

fn each(told: &[Value], pointer: &str) -> Vec<Value> {
    told.iter().filter_map(|message| message.pointer(pointer).cloned()).collect()
}

#[test]
#[ignore = "needs the packages of .ci/acp"]
fn the_protocols_own_client_drives_a_session_and_loads_it_again() {
    for chapter in from(35) {
        let scene = chapter.scene();
        scene.write("a", "old\n");
        scene.script([
            plan("Edit").thinking("Hmm."),
            edit("a", "old", "new"),
            mcp::echo("hello"),
            say("Edited."),
        ]);
        scene.script([
            bash("touch refused"),
            say("As you wish."),
            write("cancelled", ""),
            say("A dot."),
            say("Back."),
        ]);
        let mut server = mcp::entry("");
        server["name"] = "s".into();
        server["env"] = json!([]);
        let image =
            json!({ "prompt": [{ "type": "image", "mimeType": "image/gif", "data": GIF }] });
        let turns = [
            turn("Edit.", "allow_once"),
            turn("Run.", "reject_once"),
            turn("Write.", "cancel"),
            image,
        ];

        let told = drive(&scene, json!({ "servers": [server], "turns": turns }));

        assert_eq!(each(&told, "/stopReason"), ["end_turn", "end_turn", "cancelled", "end_turn"]);
        assert!(each(&told, "/content/text").len() > 4, "the replies did not come in pieces");
        assert_eq!(words(&told), "Hmm.Edited.As you wish.A dot.");
        assert_eq!(each(&told, "/content/0/newText")[0], "new\n");
        assert_eq!(each(&told, "/entries/0/content"), ["Edit"]);
        assert!(
            scene.read("a") == "new\n" && !scene.exists("refused") && !scene.exists("cancelled")
        );
        let last = scene.model.last_request();
        assert_eq!((last.images.len(), last.results()[2].as_str()), (1, "you said hello"));

        let id = scene.log().path.file_stem().unwrap().display().to_string();
        let told =
            drive(&scene, json!({ "load": id, "servers": [], "turns": [turn("Again.", "")] }));
        let words = words(&told);
        assert!(words.starts_with("Edit.Edited.Run.") && words.ends_with("A dot.Back."), "{words}");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
#[ignore = "needs the packages of .ci/acp"]
fn the_vendors_types_accept_a_history_with_images_and_refuse_a_wrong_one() {
    for chapter in from(34) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            scene.write("shot.png", png(8, 8, 0));
            scene.script_calls([read("shot.png")]);
            scene.launch(&["See @shot.png"]).protocol(protocol).run().success();
            let request = scene.model.last_request();
            assert_eq!(request.images.len(), 2);

            let check = |body: &str| {
                python(&scene, "sdk_types.py").args(&[protocol.setting()]).input(body).run()
            };
            check(&request.body).success();
            let wrong = request
                .body
                .replace(r#""type":"image"#, r#""type":"picture"#)
                .replace("input_image", "picture");
            assert_has(&check(&wrong).exits(1).stderr, "validation error");
        }
    }
}
