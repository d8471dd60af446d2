//! The thread of one session. It starts its agent at the first prompt, since a folder may need the
//! person's trust, and an editor shows a question only during a turn.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::ScopedJoinHandle;

use harness_llm::Cancel;
use serde_json::{Map, Value, json};

use crate::agent::Agent;
use crate::conversation::front_end::FrontEnd;
use crate::conversation::{self, tell};
use crate::features::acp::editor::Editor;
use crate::os::error::Error;
use crate::os::sync;

/// What the editor has said of a session.
pub struct Opening {
    pub folder: PathBuf,
    /// It exists only if the session has had a prompt.
    pub log: PathBuf,
    /// In the form of `mcpServers` in the settings.
    pub servers: Value,
    pub cancel: Cancel,
}

/// Puts an agent together. That is no feature's job, so `main` hands this in.
pub type StartAgent<'a> = dyn Fn(&Opening, Arc<dyn FrontEnd>) -> Result<Agent, Error> + Sync + 'a;

/// Dropping it stops the session.
pub struct OpenSession<'scope> {
    pub editor: Arc<Editor>,
    pub thread: Option<ScopedJoinHandle<'scope, ()>>,
}

impl Drop for OpenSession<'_> {
    fn drop(&mut self) {
        self.editor.close();
        let _ = self.thread.take().map(ScopedJoinHandle::join);
    }
}

/// After a failure, such as a missing key, the next prompt starts the agent again.
pub fn run(opening: &Opening, editor: &Arc<Editor>, start_agent: &StartAgent) {
    let listener = Arc::clone(editor);
    tell::listen_on_this_thread(move |notice| listener.tell(notice));
    while editor.wait_for_prompt() {
        let outcome = sync::catch(|| converse(opening, editor, start_agent));
        if let Err(error) = outcome.unwrap_or_else(|why| Err(Error::Fatal(why))) {
            editor.report(Err(&error));
        }
        editor.answer_prompt();
    }
}

fn converse(
    opening: &Opening,
    editor: &Arc<Editor>,
    start_agent: &StartAgent,
) -> Result<(), Error> {
    let mut agent = start_agent(opening, editor.clone())?;
    let outcome = conversation::run(&mut agent, editor.as_ref(), None);
    agent.close().and(outcome)?;
    Ok(())
}

/// The protocol has lists where the settings have objects.
pub fn servers(list: &Value) -> Result<Value, String> {
    let mut servers = Map::new();
    for server in list.as_array().into_iter().flatten() {
        let name = server["name"].as_str().ok_or("an MCP server needs a `name`")?;
        let entry = match (server.get("command"), server.get("url")) {
            (Some(command), _) => {
                let arguments = server["args"].as_array().cloned().unwrap_or_default();
                json!({ "command": command, "args": arguments, "env": by_name(&server["env"]) })
            }
            (None, Some(url)) => {
                json!({ "type": server["type"], "url": url, "headers": by_name(&server["headers"]) })
            }
            (None, None) => {
                return Err(format!("the MCP server `{name}` needs a `command` or a `url`"));
            }
        };
        servers.insert(name.into(), entry);
    }
    Ok(servers.into())
}

fn by_name(pairs: &Value) -> Map<String, Value> {
    let mut object = Map::new();
    for pair in pairs.as_array().into_iter().flatten() {
        object.insert(pair["name"].as_str().unwrap_or_default().into(), pair["value"].clone());
    }
    object
}
