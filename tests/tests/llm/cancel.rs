//! A request can be stopped at every stage. No server here would ever end the wait itself.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use harness_llm::{Cancel, ErrorKind, Progress, Provider};
use serde_json::json;

use crate::server::{Answer, Server, ok, provider_at, status, unfinished};
use crate::support::*;

/// A request on another thread, which reports its progress and then its outcome.
struct Running {
    cancel: Cancel,
    news: Receiver<String>,
}

impl Running {
    fn start(provider: impl Into<Arc<dyn Provider>>) -> Running {
        let (provider, cancel, (sender, news)) =
            (provider.into(), Cancel::default(), mpsc::channel());
        let child = cancel.child();
        thread::spawn(move || {
            let outcome = ask(&*provider, &child, &mut |progress| {
                let _ = sender.send(match progress {
                    Progress::Text(text) | Progress::Reasoning(text) => text.into(),
                    Progress::Call { .. } => "(call)".into(),
                    Progress::Retry { .. } => "(retry)".into(),
                });
            });
            sender.send(format!("{:?}", outcome.map_err(|error| error.kind)))
        });
        Running { cancel, news }
    }

    fn next(&self) -> String {
        // Shorter than the limit on connecting, so that only the cancel can end that wait.
        self.news.recv_timeout(PATIENCE / 6).expect("the request moves on")
    }

    fn cancel(self) {
        self.cancel.cancel();
        assert_eq!(self.next(), "Err(Cancelled)");
    }
}

#[test]
fn a_request_that_is_already_cancelled_is_never_sent() {
    let (server, cancel) = (Server::start(vec![ok(&saying("first"))]), Cancel::default());
    let provider = server.provider();
    cancel.cancel();
    assert_eq!(ask(&*provider, &cancel, &mut |_| {}).unwrap_err().kind, ErrorKind::Cancelled);
    cancel.reset();
    assert_eq!(ask(&*provider, &cancel, &mut |_| {}).unwrap().message.text, "first");
}

#[test]
fn cancel_ends_a_handshake_that_gets_no_answer() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let running = Running::start(provider_at(&url, &[]));
    let _unanswered = listener.accept().unwrap();
    running.cancel();
}

#[test]
fn cancel_hangs_up_on_a_silent_server() {
    let server = Server::start(vec![Answer::Hold(String::new())]);
    let running = Running::start(server.provider());
    server.request();
    running.cancel();
    server.await_hang_up();
}

#[test]
fn cancel_hangs_up_on_a_stream_whose_text_was_shown_as_it_came() {
    let half = unfinished(&sse(&[delta(json!({ "content": "Half" }))]));
    let server = Server::start(vec![Answer::Hold(half)]);
    let running = Running::start(server.provider());
    assert_eq!(running.next(), "Half");
    running.cancel();
    server.await_hang_up();
}

#[test]
fn cancel_ends_the_wait_for_a_retry() {
    let server = Server::start(vec![status(429, "retry-after: 120\r\n", "")]);
    let running = Running::start(server.provider());
    assert_eq!(running.next(), "(retry)");
    running.cancel();
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn requests_on_one_provider_run_side_by_side_and_are_cancelled_separately() {
    let silent = Answer::Hold(String::new());
    let server = Server::start(vec![silent.clone(), silent, ok(&saying("hi"))]);
    let provider: Arc<dyn Provider> = server.provider().into();
    let [first, second] = [(); 2].map(|()| Running::start(provider.clone()));
    server.request();
    server.request();
    first.cancel();
    server.await_hang_up();
    assert_eq!(answer_of(&*provider).unwrap(), "hi");
    assert_eq!(second.news.try_recv().ok(), None);
    second.cancel();
}

#[test]
fn a_child_stops_with_its_ancestors_and_never_stops_them() {
    let parent = Cancel::default();
    let (child, grandchild) = (parent.child(), parent.child().child());
    child.cancel();
    assert!(!parent.is_cancelled() && !grandchild.is_cancelled());
    parent.cancel();
    grandchild.reset();
    assert!(grandchild.is_cancelled());
}
