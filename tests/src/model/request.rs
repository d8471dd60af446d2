//! A request as it was sent, and what it says in terms that all the protocols share.

use std::io::{self, BufRead, Read};

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Protocol {
    #[default]
    Chat,
    Messages,
    Responses,
}

impl Protocol {
    /// Its value of `LLM_PROVIDER`.
    pub fn setting(self) -> &'static str {
        match self {
            Protocol::Chat => "openai",
            Protocol::Messages => "anthropic",
            Protocol::Responses => "responses",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant {
        text: String,
        calls: Vec<Call>,
    },
    /// The text of a failure starts with `Error: `, also where the protocol has a flag for it.
    Result {
        id: String,
        text: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    pub protocol: Protocol,
    pub stream: bool,
    pub system: String,
    /// The tools' names.
    pub tools: Vec<String>,
    pub messages: Vec<Message>,
    /// Each image, as a `data:` URL. Among the messages it is the user's `[image]`.
    pub images: Vec<String>,
    /// The cue of the script that answered; empty for the main script.
    pub cue: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.head, name)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    pub fn user_texts(&self) -> Vec<String> {
        let text = |message: &Message| match message {
            Message::User(text) => Some(text.clone()),
            _ => None,
        };
        self.messages.iter().filter_map(text).collect()
    }

    /// The same, split at blank lines, which Chat puts between user messages that it joins.
    pub fn user_paragraphs(&self) -> Vec<String> {
        self.user_texts().iter().flat_map(|text| text.split("\n\n")).map(String::from).collect()
    }

    pub fn results(&self) -> Vec<String> {
        let text = |message: &Message| match message {
            Message::Result { text, .. } => Some(text.clone()),
            _ => None,
        };
        self.messages.iter().filter_map(text).collect()
    }

    #[track_caller]
    pub fn last_result(&self) -> String {
        self.results().pop().expect("the request holds no result")
    }

    /// Whether this is `earlier` with messages added, as a prompt cache needs.
    pub fn extends(&self, earlier: &Request) -> bool {
        self.system == earlier.system
            && self.json()["tools"] == earlier.json()["tools"]
            && self.unjoined().starts_with(&earlier.unjoined())
    }

    fn unjoined(&self) -> Vec<Message> {
        let split = |message: &Message| match message {
            Message::User(text) => {
                text.split("\n\n").map(|part| Message::User(part.into())).collect()
            }
            other => vec![other.clone()],
        };
        self.messages.iter().flat_map(split).collect()
    }

    /// Reads one HTTP request, and fills in only `head` and `body`.
    pub fn read(reader: &mut impl BufRead) -> io::Result<Request> {
        let mut request = Request::default();
        while !request.head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut request.head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = request.header("content-length").and_then(|value| value.parse().ok());
        let length = length.unwrap_or(0);
        if reader.take(length).read_to_string(&mut request.body)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(request)
    }

    /// Fills in the other fields from `head` and `body`.
    pub(super) fn decode(&mut self) -> Result<(), String> {
        self.protocol = match self.head.split([' ', '?']).take(2).collect::<Vec<_>>()[..] {
            ["POST", "/v1/chat/completions"] => Protocol::Chat,
            ["POST", "/v1/messages"] => Protocol::Messages,
            ["POST", "/v1/responses"] => Protocol::Responses,
            ref other => return Err(format!("no such endpoint: {other:?}")),
        };
        let body: Value = serde_json::from_str(&self.body).map_err(|error| error.to_string())?;
        string(&body, "model")?;
        self.stream = body["stream"] == true;
        for tool in list(&body["tools"]) {
            let (tool, schema) = match self.protocol {
                Protocol::Chat => (&tool["function"], "parameters"),
                Protocol::Messages => (tool, "input_schema"),
                Protocol::Responses => (tool, "parameters"),
            };
            require(tool[schema]["type"] == "object", "a tool's schema is not of an object")?;
            self.tools.push(string(tool, "name")?);
        }
        match self.protocol {
            Protocol::Chat => self.decode_chat(&body),
            Protocol::Messages => self.decode_messages(&body),
            Protocol::Responses => self.decode_responses(&body),
        }
    }

    fn decode_chat(&mut self, body: &Value) -> Result<(), String> {
        require(self.stream || body["stream_options"].is_null(), "stream_options needs stream")?;
        require(body["tools"] != Value::Array(Vec::new()), "tools is an empty list")?;
        for (position, message) in list(&body["messages"]).iter().enumerate() {
            if message["role"] == "user" && message["content"].is_array() {
                for part in list(&message["content"]) {
                    match string(part, "type")?.as_str() {
                        "text" => self.messages.push(Message::User(string(part, "text")?)),
                        "image_url" => self.add_image(string(&part["image_url"], "url")?)?,
                        kind => return Err(format!("a part of the type {kind}")),
                    }
                }
                continue;
            }
            let text = string(message, "content")?;
            match string(message, "role")?.as_str() {
                "system" if position == 0 => self.system = text,
                "user" => self.messages.push(Message::User(text)),
                "tool" => self.add_result(string(message, "tool_call_id")?, text),
                "assistant" => {
                    let calls = list(&message["tool_calls"]).iter();
                    let calls = calls.map(|call| read_call(string(call, "id")?, &call["function"]));
                    let calls = calls.collect::<Result<_, _>>()?;
                    self.messages.push(Message::Assistant { text, calls });
                }
                role => return Err(format!("message {position} has the role {role}")),
            }
        }
        Ok(())
    }

    fn decode_messages(&mut self, body: &Value) -> Result<(), String> {
        require(self.header("anthropic-version").is_some(), "anthropic-version is missing")?;
        require(body["max_tokens"].is_u64(), "max_tokens is missing")?;
        for block in list(&body["system"]) {
            self.system += &string(block, "text")?;
        }
        for message in list(&body["messages"]) {
            require(!list(&message["content"]).is_empty(), "a message has no content")?;
            let role = string(message, "role")?;
            for block in list(&message["content"]) {
                let blank = block["text"].as_str().is_some_and(|text| text.trim().is_empty());
                require(!blank, "a text block is blank")?;
                match (role.as_str(), string(block, "type")?.as_str()) {
                    ("user", "text") => self.messages.push(Message::User(string(block, "text")?)),
                    ("user", "image") => {
                        let source = &block["source"];
                        require(source["type"] == "base64", "an image's source is not base64")?;
                        let (kind, data) = (string(source, "media_type")?, string(source, "data")?);
                        self.add_image(format!("data:{kind};base64,{data}"))?;
                    }
                    ("user", "tool_result") => {
                        let (failed, text) = (block["is_error"] == true, string(block, "content")?);
                        require(!failed || !text.is_empty(), "a failed result is empty")?;
                        let text = if failed { format!("Error: {text}") } else { text };
                        self.add_result(string(block, "tool_use_id")?, text);
                    }
                    ("assistant", "text") => self.add_to_assistant(&string(block, "text")?, None),
                    ("assistant", "tool_use") => {
                        let (id, name) = (string(block, "id")?, string(block, "name")?);
                        let arguments = block["input"].clone();
                        self.add_to_assistant("", Some(Call { id, name, arguments }));
                    }
                    ("assistant", "thinking") => drop(string(block, "signature")?),
                    (role, kind) => return Err(format!("a {kind} block from the {role}")),
                }
            }
        }
        Ok(())
    }

    fn decode_responses(&mut self, body: &Value) -> Result<(), String> {
        self.system = body["instructions"].as_str().unwrap_or_default().into();
        for item in list(&body["input"]) {
            match (item["type"].as_str().unwrap_or("message"), item["role"].as_str()) {
                ("message", Some("user")) if item["content"][0]["type"] == "input_image" => {
                    string(&item["content"][0], "detail")?;
                    self.add_image(string(&item["content"][0], "image_url")?)?;
                }
                ("message", Some("user")) => {
                    self.messages.push(Message::User(string(item, "content")?));
                }
                ("message", Some("assistant")) => {
                    self.add_to_assistant(item["content"].as_str().unwrap_or_default(), None);
                    for part in list(&item["content"]) {
                        self.add_to_assistant(&string(part, "text")?, None);
                    }
                }
                ("function_call", _) => {
                    self.add_to_assistant("", Some(read_call(string(item, "call_id")?, item)?));
                }
                ("function_call_output", _) => {
                    self.add_result(string(item, "call_id")?, string(item, "output")?);
                }
                ("reasoning", _) => drop(string(item, "encrypted_content")?),
                _ => return Err(format!("an unknown item: {item}")),
            }
        }
        Ok(())
    }

    fn add_image(&mut self, url: String) -> Result<(), String> {
        let is_known = |kind: &&str| url.starts_with(&format!("data:image/{kind};base64,"));
        require(["png", "jpeg", "gif", "webp"].iter().any(is_known), "an image's type is unknown")?;
        self.images.push(url);
        self.messages.push(Message::User("[image]".into()));
        Ok(())
    }

    fn add_result(&mut self, id: String, text: String) {
        self.messages.push(Message::Result { id, text });
    }

    fn add_to_assistant(&mut self, more: &str, call: Option<Call>) {
        if let Some(Message::Assistant { text, calls }) = self.messages.last_mut() {
            text.push_str(more);
            calls.extend(call);
        } else {
            let calls = call.into_iter().collect();
            self.messages.push(Message::Assistant { text: more.into(), calls });
        }
    }
}

fn read_call(id: String, function: &Value) -> Result<Call, String> {
    let arguments = serde_json::from_str(&string(function, "arguments")?)
        .map_err(|error| format!("the arguments of {id} are not JSON: {error}"))?;
    Ok(Call { id, name: string(function, "name")?, arguments })
}

pub(super) fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = head.lines().filter_map(|line| line.split_once(':'));
    Some(fields.find(|(field, _)| field.eq_ignore_ascii_case(name))?.1.trim())
}

pub(super) fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn string(object: &Value, field: &str) -> Result<String, String> {
    object[field].as_str().map(String::from).ok_or_else(|| format!("{field} is not a string"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
