//! A model server on loopback. It answers from a script, and is as strict as a real API.
//!
//! It shares no code with `harness_llm`, so that one mistake cannot be made on both sides.

mod encode;
pub mod reply;
pub mod request;
mod rules;

use std::collections::VecDeque;
use std::io::{self, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use crate::watched::Watched;
use reply::{Reply, http_error};
use request::{Protocol, Request};

pub const PROTOCOLS: [Protocol; 3] = [Protocol::Chat, Protocol::Messages, Protocol::Responses];

// Cues for `script_for`: words of each agent's system prompt.
pub const EXPLORER: &str = "Your role is explorer";
pub const EDITOR: &str = "Your role is editor";
pub const SUMMARISER: &str = "You summarise";
pub const JUDGE: &str = "You are the judge";

/// The cue of a member of the team.
pub fn named(name: &str) -> String {
    format!("Your name is {name}.")
}

/// Dropping it fails the test if it had to reject a request, or had no reply for one.
pub struct Model {
    address: SocketAddr,
    state: Arc<Watched<State>>,
}

#[derive(Default)]
struct State {
    main: VecDeque<Reply>,
    cued: Vec<(String, VecDeque<Reply>)>,
    requests: Vec<Request>,
    faults: Vec<String>,
    stopped: bool,
}

impl Model {
    pub fn start() -> Model {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Model { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = model.state.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten().take_while(|_| !state.get().stopped) {
                let state = state.clone();
                thread::spawn(move || serve(&connection, &state));
            }
        });
        model
    }

    /// The base URL, for any of the protocols.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Adds replies for the requests that no cue claims.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.state.update(|state| state.main.extend(replies));
    }

    /// Adds replies for the agent whose system prompt contains `cue`, or whose task is `cue`.
    /// The earliest cue wins.
    pub fn script_for(&self, cue: &str, replies: impl IntoIterator<Item = Reply>) {
        self.state.update(|state| match state.cued.iter_mut().find(|(known, _)| known == cue) {
            Some((_, script)) => script.extend(replies),
            None => state.cued.push((cue.into(), replies.into_iter().collect())),
        });
    }

    /// Every request so far, from every agent, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.state.get().requests.clone()
    }

    /// The requests that this cue's script answered; with `""`, the main script.
    pub fn requests_for(&self, cue: &str) -> Vec<Request> {
        self.state.get().requests.iter().filter(|request| request.cue == cue).cloned().collect()
    }

    #[track_caller]
    pub fn last_request(&self) -> Request {
        self.state.get().requests.last().expect("the model was sent nothing").clone()
    }

    /// Waits for the request with this number, from 1.
    #[track_caller]
    pub fn wait_for_request(&self, number: usize) -> Request {
        let came = self.state.wait_until(|state| state.requests.len() >= number);
        assert!(came, "request {number} never came");
        self.state.get().requests[number - 1].clone()
    }

    /// Takes the reasons for which requests were refused, so that they do not fail the test.
    pub fn take_faults(&self) -> Vec<String> {
        self.state.update(|state| std::mem::take(&mut state.faults))
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.state.update(|state| state.stopped = true);
        // Wakes the listener, so that it sees `stopped`.
        let _ = TcpStream::connect(self.address);
        let faults = self.take_faults();
        assert!(faults.is_empty() || thread::panicking(), "the model refused: {faults:?}");
    }
}

impl State {
    /// Records the request, and gives its number and its reply.
    fn answer(&mut self, request: &mut Request, verdict: Result<(), String>) -> (usize, Reply) {
        let task = request.user_texts().into_iter().next();
        let fits = |cue: &String| request.system.contains(cue) || task.as_ref() == Some(cue);
        let cued = self.cued.iter_mut().find(|(cue, _)| fits(cue));
        let (cue, script) = cued.map_or(("", &mut self.main), |(cue, script)| (cue, script));
        request.cue = cue.into();
        self.requests.push(request.clone());
        let number = self.requests.len();
        let next = verdict.and_then(|()| match script.front() {
            Some(reply) if reply.repeats => Ok(reply.clone()),
            _ => script.pop_front().ok_or("the script has no reply left".into()),
        });
        let reply = next.unwrap_or_else(|fault| {
            self.faults.push(format!("request {number}: {fault}"));
            http_error(400, &fault)
        });
        (number, reply)
    }
}

fn serve(mut connection: &TcpStream, state: &Watched<State>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut reader = BufReader::new(connection);
    loop {
        let mut request = Request::read(&mut reader)?;
        let verdict = request.decode().and_then(|()| rules::check(&request));
        let (number, reply) = state.update(|state| state.answer(&mut request, verdict));
        let reply = reply.resolve(&request);
        let (opening, rest) = encode::response(&request, &reply, number);
        match &reply.gate {
            Some(gate) => {
                connection.write_all(opening.as_bytes())?;
                gate.pass();
                connection.write_all(rest.as_bytes())?;
            }
            None => connection.write_all((opening + &rest).as_bytes())?,
        }
    }
}
