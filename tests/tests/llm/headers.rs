//! `LLM_HEADERS`, and the headers that some servers need without being asked.

use harness_llm::{ErrorKind, Provider, secret_parts};

use crate::server::{Server, ok, provider_at, status};
use crate::settings::{chosen, refusal};
use crate::support::*;

#[test]
fn headers_are_sent_on_every_protocol_and_replace_ours_of_the_same_name() {
    let headers = "X-Team: a: b\r\n\n  anthropic-version :2099-01-01\nAuthorization: Basic abc\n\
                   User-Agent: mine";
    for provider in ["openai", "anthropic", "responses"] {
        let server = Server::start(Vec::new());
        let settings = [("LLM_PROVIDER", provider), ("LLM_HEADERS", headers)];
        first_failure(&*server.provider_with(&settings));
        let sent = server.request().headers;
        let names = ["x-team", "anthropic-version", "authorization", "user-agent"];
        assert_eq!(names.map(|name| &sent[name]), ["a: b", "2099-01-01", "Basic abc", "mine"]);
    }
}

#[test]
fn a_malformed_header_is_refused_by_its_line_and_never_quoted() {
    let bad =
        ["secret", ": secret", "a b: secret", "a: secret\rb: c", "a: “secret”", "a: \0secret"];
    for line in bad.into_iter().chain(["Content-Length: 1"]) {
        let environment = variables(&[("LLM_HEADERS", &format!("a: secret\n{line}"))]);
        let error = crate::support::choose(&environment, &variables(&[])).err().expect(line);
        assert_eq!(error.kind, ErrorKind::Settings);
        assert!(error.cause.starts_with("line 2 of LLM_HEADERS"), "{error}");
        assert!(!format!("{error:?}").contains("secret"), "{error:?}");
    }
}

#[test]
fn a_header_that_the_server_echoes_is_in_no_error() {
    let echo = status(403, "", "bad token first-secret, and Bearer first-secret; second-secret");
    let headers = "X-Gate: Bearer first-secret\nCookie: a=1; session=second-secret";
    let provider = Server::start(vec![echo]).provider_with(&[("LLM_HEADERS", headers)]);
    let shown = format!("{:?} {:?}", first_failure(&*provider), provider.model());
    assert!(shown.contains("bad token") && !shown.contains("secret"), "{shown}");
}

#[test]
fn a_secret_is_known_whole_and_by_each_part_that_can_turn_up_alone() {
    let headers = "A: Bearer one\nB: two";
    assert_eq!(
        secret_parts("LLM_HEADERS", headers),
        [headers, "Bearer one", "Bearer", "one", "two"]
    );
    assert_eq!(secret_parts("MY_KEY", " a: b \n"), ["a: b"]);
    assert_eq!(secret_parts("MY_KEY", "one\ntwo"), ["one\ntwo", "one", "two"]);
}

#[test]
fn dotenv_can_neither_collect_exported_headers_nor_divert_an_exported_key() {
    let line = refusal("LLM_HEADERS=a:secret", "LLM_BASE_URL=http://localhost:1 LLM_MODEL=m");
    assert!(line.contains("LLM_HEADERS is from the environment"), "{line}");
    let exported = "ANTHROPIC_API_KEY=secret LLM_MODEL=m";
    for name in ["Host", "X-Api-Key", "authorization"] {
        let line = refusal(exported, &format!("LLM_HEADERS={name}:secret"));
        assert!(line.contains("export LLM_HEADERS"), "{line}");
    }
    assert_eq!(chosen(exported, "LLM_HEADERS=anthropic-workspace-id:w"), chosen(exported, ""));
}

#[test]
fn opencode_alone_is_told_a_session_that_lasts_as_long_as_the_conversation() {
    let server = Server::start(vec![ok(&saying("hi")); 8]);
    let set = variables(&[("OPENCODE_API_KEY", "k"), ("OPENCODE_BASE_URL", &server.url)]);
    let start = || crate::support::choose(&set, &variables(&[])).unwrap().provider();
    let session = |provider: &dyn Provider, name: Option<&str>| {
        let history = [user("hi")];
        let mut request = provider.request("", &[], &history);
        if let Some(name) = name {
            request = request.in_conversation(name);
        }
        provider.chat(&request, &mut |_| {}).unwrap();
        server.request().headers.remove("x-opencode-session")
    };
    let (first, second) = (start(), start());
    let unnamed = session(&*first, None);
    assert!(unnamed.is_some());
    assert_eq!(session(&*first, None), unnamed);
    assert_ne!(session(&*second, None), unnamed);

    let named = session(&*first, Some("logs/é\n.jsonl"));
    assert_eq!(session(&*second, Some("logs/é\n.jsonl")), named);
    assert_ne!(session(&*second, Some("another")), named);
    assert_eq!(session(&*server.provider(), Some("another")), None);
    let by_url = provider_at(&format!("{}/opencode/v1", server.url), &[]);
    assert!(session(&*by_url, None).is_some());
}

#[test]
fn compression_is_declined_and_named_if_it_comes_anyway() {
    for code in [200, 400] {
        let server = Server::start(vec![status(code, "content-encoding: gzip\r\n", "\u{1f}")]);
        let (error, wait) = first_failure(&*server.provider());
        assert!(error.cause.contains("gzip") && wait.is_none(), "{error}");
        assert_eq!(server.request().headers["accept-encoding"], "identity");
    }
}
