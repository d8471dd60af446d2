//! Posts each message to one URL, with the headers that Streamable HTTP wants, and reads what comes back as JSON or as events.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::features::mcp::transport::web::{Exchange, Site};
use crate::features::mcp::transport::{Fault, MAX_MESSAGE_BYTES, Transport, Wait};

pub struct Http {
    site: Site,
    headers: Vec<(String, String)>,
    /// These two come from the answer to `initialize`, if there was one.
    session: Option<String>,
    version: Option<String>,
    is_initializing: bool,
    /// The response to the latest request.
    response: Option<Exchange>,
}

impl Http {
    pub fn new(url: &str, headers: Vec<(String, String)>) -> Result<Http, String> {
        let site = Site::new(url)?;
        Ok(Http {
            site,
            headers,
            session: None,
            version: None,
            is_initializing: false,
            response: None,
        })
    }

    fn headers_for(&self, message: &Value) -> Vec<(String, String)> {
        let params = &message["params"];
        let stated_version = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        let mut headers = self.headers.clone();
        for (name, value) in [
            ("Content-Type", Some("application/json")),
            ("Accept", Some("application/json, text/event-stream")),
            ("Mcp-Session-Id", self.session.as_deref()),
            ("MCP-Protocol-Version", stated_version.or(self.version.as_deref())),
            ("Mcp-Method", message["method"].as_str()),
            ("Mcp-Name", params["name"].as_str().map(header_text).as_deref()),
        ] {
            if let Some(value) = value {
                headers.retain(|(given, _)| !given.eq_ignore_ascii_case(name));
                headers.push((name.into(), value.into()));
            }
        }
        headers
    }

    fn refusal(&self, status: u16, response: &mut Exchange, wait: &Wait) -> Fault {
        let remedy = match status {
            404 if self.session.is_some() => return Fault::SessionExpired,
            401 | 403 => return Fault::Broken(format!("HTTP {status}; put its key in `headers`")),
            300..=399 => "; redirects are not followed, so put the final address in `url`",
            404 | 405 => "; check its `url`",
            _ => "",
        };
        let body = response.next_text(MAX_MESSAGE_BYTES, &wait.cancel, wait.deadline);
        let body: Value =
            serde_json::from_str(&body.ok().flatten().unwrap_or_default()).unwrap_or_default();
        // It should answer 404, but the protocol's own example server answers like this.
        let blames_session =
            body["error"]["message"].to_string().to_lowercase().contains("session");
        if status == 400 && self.session.is_some() && blames_session {
            Fault::SessionExpired
        } else if body["error"].is_object() {
            Fault::Refused(body["error"].clone())
        } else if status == 400 {
            Fault::Refused(json!({ "message": "HTTP 400" }))
        } else {
            Fault::Broken(format!("HTTP {status}{remedy}"))
        }
    }
}

impl Transport for Http {
    fn send(&mut self, message: &Value, wait: &Wait) -> Result<(), Fault> {
        if message["method"] == "notifications/cancelled" {
            self.response = None;
            // Where there was no handshake, to hang up is to cancel.
            if self.version.is_none() {
                return Ok(());
            }
        }
        let is_request = message.get("method").is_some() && message.get("id").is_some();
        if is_request {
            self.is_initializing = message["method"] == "initialize";
        }
        if message["method"] == "initialize" {
            (self.session, self.version) = (None, None);
        }
        let mut response = self
            .site
            .post(&self.headers_for(message), message.to_string())
            .map_err(Fault::Broken)?;
        let status = response.status(&wait.cancel, wait.deadline).map_err(|why| wait.blame(why))?;
        if !(200..300).contains(&status) {
            return Err(self.refusal(status, &mut response, wait));
        }
        if message["method"] == "initialize" {
            self.session = response.header("Mcp-Session-Id").map(String::from);
        }
        if is_request {
            self.response = Some(response);
        }
        Ok(())
    }

    fn receive(&mut self, wait: &Wait) -> Result<String, Fault> {
        let mut next = Ok(None);
        if let Some(response) = &mut self.response {
            next = response.next_text(MAX_MESSAGE_BYTES, &wait.cancel, wait.deadline);
        }
        let Some(text) = next.map_err(|why| wait.blame(why))? else {
            return Err(Fault::Broken("its response ended without an answer".into()));
        };
        if self.is_initializing
            && let Ok(message) = serde_json::from_str::<Value>(&text)
        {
            self.version = message["result"]["protocolVersion"].as_str().map(String::from);
        }
        Ok(text)
    }

    fn has_ended(&self) -> bool {
        false
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if self.session.is_some()
            && let Ok(mut response) = self.site.delete(&self.headers_for(&Value::Null))
        {
            let wait = Wait::brief();
            let _ = response.status(&wait.cancel, wait.deadline);
        }
    }
}

/// What a header cannot hold as it is goes in base64.
fn header_text(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.starts_with("=?") {
        return text.into();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}
