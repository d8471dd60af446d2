//! The five methods that an editor calls.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::Scope;

use harness_llm::Cancel;
use serde_json::{Value, json};

use crate::features::acp::editor::Editor;
use crate::features::acp::session::{self, OpenSession, Opening, StartAgent};
use crate::features::acp::wire::{Fault, Request, Wire};
use crate::features::acp::{prompt, updates};
use crate::os::text;
use crate::session::log::Log;
use crate::session::store::Store;

/// An editor that asks for a later one is told this, and decides.
const PROTOCOL_VERSION: u32 = 1;
const MAX_SESSIONS: usize = 256;

pub struct Server<'scope, 'outer> {
    wire: Arc<Wire>,
    user_folder: PathBuf,
    start_agent: &'outer StartAgent<'outer>,
    threads: &'scope Scope<'scope, 'outer>,
    sessions: BTreeMap<String, OpenSession<'scope>>,
}

impl<'scope, 'outer> Server<'scope, 'outer> {
    pub fn new(
        wire: &Arc<Wire>,
        user_folder: &Path,
        start_agent: &'outer StartAgent<'outer>,
        threads: &'scope Scope<'scope, 'outer>,
    ) -> Self {
        let (wire, user_folder) = (Arc::clone(wire), user_folder.into());
        Server { wire, user_folder, start_agent, threads, sessions: BTreeMap::new() }
    }

    pub fn handle(&mut self, request: &Request) {
        let params = &request.params;
        let Some(id) = &request.id else {
            if request.method == "session/cancel"
                && let Ok(session) = self.session(params)
            {
                session.editor.cancel();
            }
            return;
        };
        let outcome = match request.method.as_str() {
            "initialize" => Ok(capabilities()),
            "session/new" => self.new_session(params),
            "session/load" => self.load_session(params),
            "session/prompt" => match self.start_prompt(id, params) {
                // The session's thread answers, when the turn is over.
                Ok(()) => return,
                Err(fault) => Err(fault),
            },
            other => Err(Fault::UnknownMethod(other.into())),
        };
        self.wire.answer(id, outcome);
    }

    /// A session's id is that of its log, so `--resume` takes it too.
    fn new_session(&mut self, params: &Value) -> Result<Value, Fault> {
        let store = Store::new(&self.user_folder, &folder(params)?);
        loop {
            let log = store.new_log(None).map_err(|error| Fault::Failed(error.to_string()))?;
            let id = log.file_stem().unwrap_or_default().display().to_string();
            // A log is made at the first prompt, so two sessions of one millisecond could share a name.
            if !self.sessions.contains_key(&id) {
                self.open(&id, log, params)?;
                return Ok(json!({ "sessionId": id }));
            }
        }
    }

    /// Sends the whole history as updates, which are worked out from the log as they were at the time.
    fn load_session(&mut self, params: &Value) -> Result<Value, Fault> {
        let id = params["sessionId"].as_str().unwrap_or_default();
        let logs = Store::new(&self.user_folder, &folder(params)?).logs();
        let path = logs.into_iter().find(|log| log.file_stem().is_some_and(|stem| stem == id));
        let path = path.ok_or_else(|| no_such_session(id))?;
        // If it is open already, this stops it, which frees its log.
        self.sessions.remove(id);
        let log = Log::read(&path).map_err(|error| Fault::Failed(error.to_string()))?;
        let editor = self.open(id, path, params)?;
        for update in updates::history(&log.events) {
            editor.update(update);
        }
        Ok(json!({}))
    }

    fn open(&mut self, id: &str, log: PathBuf, params: &Value) -> Result<Arc<Editor>, Fault> {
        if self.sessions.len() == MAX_SESSIONS {
            return Err(Fault::Failed(format!(
                "{MAX_SESSIONS} sessions are open; restart the agent"
            )));
        }
        let servers = session::servers(&params["mcpServers"]).map_err(Fault::BadParams)?;
        let opening = Opening { folder: folder(params)?, log, servers, cancel: Cancel::default() };
        let editor = Arc::new(Editor::new(&self.wire, id, &opening.cancel));
        let (shared, start_agent) = (Arc::clone(&editor), self.start_agent);
        let thread = self.threads.spawn(move || session::run(&opening, &shared, start_agent));
        self.sessions
            .insert(id.into(), OpenSession { editor: Arc::clone(&editor), thread: Some(thread) });
        Ok(editor)
    }

    fn start_prompt(&self, id: &Value, params: &Value) -> Result<(), Fault> {
        let session = self.session(params)?;
        let prompt = prompt::parse(&params["prompt"]).map_err(Fault::BadParams)?;
        session.editor.submit(id, prompt)
    }

    fn session(&self, params: &Value) -> Result<&OpenSession<'scope>, Fault> {
        let id = params["sessionId"].as_str().unwrap_or_default();
        self.sessions.get(id).ok_or_else(|| no_such_session(id))
    }
}

fn capabilities() -> Value {
    json!({
        "protocolVersion": PROTOCOL_VERSION,
        "agentCapabilities": {
            "loadSession": true,
            "promptCapabilities": { "image": true },
            "mcpCapabilities": { "http": true },
        },
        "agentInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
        "authMethods": [],
    })
}

fn folder(params: &Value) -> Result<PathBuf, Fault> {
    let folder = PathBuf::from(params["cwd"].as_str().unwrap_or_default());
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(Fault::BadParams("`cwd` must be the absolute path of a folder".into()));
    }
    Ok(folder)
}

fn no_such_session(id: &str) -> Fault {
    Fault::BadParams(format!("there is no session `{}` here; start a new one", text::clip(id, 80)))
}
