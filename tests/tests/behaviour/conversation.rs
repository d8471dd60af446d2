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
