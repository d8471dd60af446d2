//! The session's cache, against a fresh projection.

use fastrand::Rng;
use serde_json::json;

use crate::session::cache::Cache;
use crate::session::event::Event;
use crate::session::store::Store;
use crate::session::{Session, SessionChoice, latest, projection};

/// Any order is tried, whether or not a harness could have written it.
fn random_event(rng: &mut Rng, earlier: usize) -> Event {
    let text = format!("text {earlier}");
    let reasoning = json!({ "origin": "here", "signed": rng.bool(), "data": text });
    let header = json!({
        "protocol": "anthropic", "base_url": "offline", "model": "test", "stream": true,
        "max_tokens": null, "system": text, "tools": [],
    });
    let kept = vec![&text; rng.usize(..3)];
    let events = [
        ("user/message", json!({ "source": "user", "text": text })),
        ("assistant/message", json!({ "text": text })),
        ("assistant/message", json!({ "text": text, "reasoning": reasoning })),
        ("tool/call", json!({ "id": "1", "name": "read", "arguments": "{}" })),
        ("tool/result", json!({ "call_id": "1", "text": text, "is_error": rng.bool() })),
        ("request/header", header.clone()),
        ("request/start", json!({ "bytes": 1 })),
        ("request/usage", json!({ "input": 1, "cached": 0, "output": 1, "reasoning": 0 })),
        ("compaction/start", json!({ "header": header, "prompt": text })),
        (
            "compaction/summary",
            json!({ "text": text, "through": rng.usize(..=earlier), "kept": kept }),
        ),
        ("request/refused", json!({})),
        ("step/end", json!({})),
        ("plugin/unload", json!({ "name": "bash" })),
        ("session/end-seed", json!({ "parent": null })),
    ];
    let (kind, data) = rng.choice(events).unwrap();
    serde_json::from_value(json!({ "type": kind, "data": data })).unwrap()
}

#[track_caller]
fn assert_is_fresh(session: &Session) {
    let Cache { messages, header } = session.cache();
    assert_eq!(**messages, projection::derive_messages(session.events()));
    assert_eq!(header.as_ref(), latest::header(session.events()));
}

#[test]
fn the_cache_equals_a_fresh_projection_after_every_event_and_in_a_fork() {
    for seed in 0..40 {
        println!("with seed {seed}");
        let (mut rng, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let path = folder.path().join("log");
        let mut session = Session::create(&path).unwrap();
        for _ in 0..80 {
            // As a request under way does.
            let _held = rng.bool().then(|| session.cache().messages.clone());

            session.append(random_event(&mut rng, session.events().len())).unwrap();

            assert_is_fresh(&session);
        }
        let fork = SessionChoice::Fork { parent: path, at: None, log: None };
        assert_eq!(
            Session::open(&fork, &Store::new(folder.path(), folder.path())).unwrap().cache(),
            session.cache()
        );
    }
}
