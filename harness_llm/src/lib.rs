//! Model access for every chapter: build a [`Request`], hand it to a
//! [`Provider`], get a [`Reply`].
//!
//! This crate knows how to talk to a model and nothing about what to say. It
//! has no loop, runs no tool and prints nothing.

mod cancel;
pub mod dotenv;
mod encoding;
mod endpoint;
mod error;
mod headers;
mod http;
mod message;
mod observer;
mod protocol;
mod proxy;
mod reported;
mod request;
mod retry;
mod scripted;
mod settings;
mod sources;
pub mod sse;
mod stand_in;
pub mod transport;
mod vendors;

use std::time::Duration;

pub use cancel::Cancel;
pub use encoding::Encoding;
pub use error::{Error, ErrorKind};
pub use headers::secret_parts;
pub use message::check_history;
pub use message::{Assistant, Image, Message, Reasoning, Reply, Stop, ToolCall, Usage};
pub use protocol::Decoder;
pub use request::{Model, Protocol, Request, ToolSpec};
pub use scripted::{Line, Scripted};
pub use settings::{Prices, ROUTE_NAMES, SECRET_NAMES, Settings};
pub use sources::Sources;

/// Something that answers requests: a server, a script or the stand-in.
pub trait Provider: Send + Sync {
    /// The model to build requests for.
    fn model(&self) -> &Model;

    /// What its tokens cost, if the person has said.
    fn prices(&self) -> Option<Prices> {
        None
    }

    /// A request for this provider's model.
    fn request<'a>(
        &self,
        system: &'a str,
        tools: &'a [ToolSpec],
        messages: &'a [Message],
    ) -> Request<'a> {
        Request::new(self.model(), system, tools, messages)
    }

    /// Waits for the whole reply, and tells `watch` what happens meanwhile.
    fn chat(&self, request: &Request, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error>;
}

/// News of a reply that is not finished. It is for display only.
#[derive(Debug)]
pub enum Progress<'a> {
    /// The next piece of the reply's text.
    Text(&'a str),
    /// The next piece of its reasoning, if the server shows that.
    Reasoning(&'a str),
    /// The model is writing calls, whose arguments have this size so far.
    Call { bytes: usize },
    /// An attempt failed and its pieces are void. The same bytes go out again after `wait`.
    Retry { error: &'a Error, wait: Duration },
}
