//! `session/list` gives an editor the sessions that it can load.

use tests::acp::Client;
use tests::*;

use crate::{require, scene_in};

#[test]
#[ignore = "an exercise"]
fn it_lists_the_sessions_of_a_folder_newest_first_and_each_can_be_loaded() {
    let scene = scene_in(35);
    scene.script([say("Done.").forever()]);
    for task in ["First task.", "Second task."] {
        scene.run(&[task]).success();
    }
    let mut client = Client::start(&scene, &[]);

    let answer = client.call("session/list", json!({ "cwd": scene.workspace }));

    require(answer["error"]["code"] != -32601, "there is no method session/list");
    let sessions = answer["result"]["sessions"].as_array().unwrap();
    assert_eq!(
        sessions.iter().map(|session| &session["title"]).collect::<Vec<_>>(),
        ["Second task.", "First task."]
    );
    client.call(
        "session/load",
        json!({ "sessionId": sessions[1]["sessionId"], "cwd": sessions[1]["cwd"] }),
    );
    assert_eq!(client.text_of("user_message_chunk"), "First task.");

    let hello = client.call("initialize", json!({ "protocolVersion": 1 }));
    assert_eq!(hello["result"]["agentCapabilities"]["sessionCapabilities"]["list"], json!({}));
    assert_eq!(client.call("session/list", json!({ "cwd": "." }))["error"]["code"], -32602);
}
