//! The three things that a harness says in MCP: hello, list your tools, and call this one.
//!
//! ```text
//! -> initialize {protocolVersion}     <- {protocolVersion}     -> notifications/initialized
//! -> tools/list {}                    <- {tools: [{name, description, inputSchema}]}
//! -> tools/call {name, arguments}     <- {content: [{type: "text", text}], isError}
//! ```

use serde_json::{Value, json};

use crate::features::mcp::rpc::Connection;
use crate::features::mcp::transport::{Fault, Transport, Wait};

/// The revisions that open with a handshake, newest first. They treat tools alike.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// In this one, each request names its revision.
const WITHOUT_HANDSHAKE: &str = "2026-07-28";
const UNSUPPORTED_VERSION: i32 = -32022;
const MAX_PAGES: usize = 64;
/// Every request to the model carries every tool.
const MAX_LIST_BYTES: usize = 256 << 10;

pub struct McpClient {
    pub connection: Connection,
    pub version: String,
}

impl McpClient {
    pub fn open(
        transport: Box<dyn Transport>,
        shakes_hands: bool,
        wait: &Wait,
    ) -> Result<McpClient, Fault> {
        let connection = Connection { transport, last_id: 0 };
        let mut client = McpClient { connection, version: WITHOUT_HANDSHAKE.into() };
        if !shakes_hands {
            return Ok(client);
        }
        let handshake = client.shake_hands(wait);
        // A server that refuses it may know only the newer revision.
        if matches!(handshake, Err(Fault::Refused(_))) && client.speaks_without_handshake(wait) {
            return Ok(client);
        }
        handshake?;
        Ok(client)
    }

    fn shake_hands(&mut self, wait: &Wait) -> Result<(), Fault> {
        let hello = json!({ "protocolVersion": WITH_HANDSHAKE[0], "capabilities": {}, "clientInfo": identity() });
        let answer = self.connection.request("initialize", hello, wait)?;
        let version = &answer["protocolVersion"];
        let Some(known) = WITH_HANDSHAKE.into_iter().find(|known| version == known) else {
            return Err(Fault::Broken(format!("it speaks the unknown revision {version}")));
        };
        self.version = known.into();
        self.connection.notify("notifications/initialized", json!({}), wait)
    }

    fn speaks_without_handshake(&mut self, wait: &Wait) -> bool {
        let answer = self.request("server/discover", json!({}), wait);
        answer.is_ok_and(|answer| lists_ours(&answer["supportedVersions"]))
    }

    pub fn list_tools(&mut self, wait: &Wait) -> Result<Vec<Value>, Fault> {
        let mut tools: Vec<Value> = Vec::new();
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let page = self.request("tools/list", params.clone(), wait)?;
            let Some(listed) = page["tools"].as_array() else {
                return Err(Fault::Broken("it gave no list of tools".into()));
            };
            let known = tools.len();
            for tool in listed {
                if !tools.iter().any(|other| other["name"] == tool["name"]) {
                    tools.push(tool.clone());
                }
            }
            if json!(tools).to_string().len() > MAX_LIST_BYTES {
                break;
            }
            // Some servers name a cursor on their last page too, and then send that page again.
            let is_repeat = !listed.is_empty() && tools.len() == known;
            if page["nextCursor"].is_null() || page["nextCursor"] == params["cursor"] || is_repeat {
                return Ok(tools);
            }
            params = json!({ "cursor": page["nextCursor"] });
        }
        let limits = format!("{} KiB or {MAX_PAGES} pages", MAX_LIST_BYTES >> 10);
        Err(Fault::Broken(format!("its list of tools is over {limits}; have it offer fewer")))
    }

    pub fn call_tool(
        &mut self,
        name: &str,
        arguments: &Value,
        wait: &Wait,
    ) -> Result<Value, Fault> {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }), wait)
    }

    /// Tries again only if the server says that it did nothing. A tool must not run twice.
    fn request(&mut self, method: &str, mut params: Value, wait: &Wait) -> Result<Value, Fault> {
        if self.version == WITHOUT_HANDSHAKE {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": WITHOUT_HANDSHAKE,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": identity(),
            });
        }
        let outcome = self.connection.request(method, params.clone(), wait);
        match &outcome {
            Err(Fault::SessionExpired) => {
                self.shake_hands(wait)?;
                self.connection.request(method, params, wait)
            }
            // It refused a revision that it says it knows. The protocol has us send it once more.
            Err(Fault::Refused(error)) if asks_for_our_revision(error) => {
                self.connection.request(method, params, wait)
            }
            _ => outcome,
        }
    }
}

fn identity() -> Value {
    json!({ "name": "learn-agent-harness", "version": env!("CARGO_PKG_VERSION") })
}

fn asks_for_our_revision(error: &Value) -> bool {
    error["code"] == UNSUPPORTED_VERSION && lists_ours(&error["data"]["supported"])
}

fn lists_ours(versions: &Value) -> bool {
    versions.as_array().is_some_and(|versions| versions.contains(&json!(WITHOUT_HANDSHAKE)))
}
