//! The provider that asks a real server.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ureq::config::Config;
use ureq::http::{HeaderMap, HeaderValue};

use crate::endpoint::Endpoint;
use crate::error::one_line;
use crate::proxy::Proxy;
use crate::transport::{self, Piece};
use crate::{
    Cancel, Decoder, Error, ErrorKind, Model, Prices, Progress, Protocol, Provider, Reply, Request,
    headers, retry,
};

const MAX_ERROR_BYTES: usize = 64 * 1024;
/// How long a finished stream gets to end its body, so that its connection can be kept.
const LINGER: Duration = Duration::from_millis(100);
const UNTRUSTED: &str = "trust the certificate with SSL_CERT_FILE, or check the URL";

/// No `Debug`: it holds the key.
#[derive(Clone)]
pub struct Server {
    pub model: Model,
    pub endpoint: Endpoint,
    pub key: Option<String>,
    /// The names of the two settings, for errors to point at.
    pub key_name: &'static str,
    pub url_name: &'static str,
    /// From `LLM_HEADERS`. They replace ours of the same name.
    pub headers: HeaderMap,
    /// OpenCode refuses a request that does not say which conversation it belongs to.
    pub wants_session: bool,
    /// How long it may say nothing.
    pub silence: Duration,
    pub proxy: Option<Proxy>,
    /// Whether `SSL_CERT_FILE` is set.
    pub has_own_roots: bool,
    pub config: Config,
}

pub struct Http {
    server: Server,
    prices: Option<Prices>,
    /// Stands for the conversation in a request that names none.
    session: u64,
    /// Each holds one kept connection. A request has its client to itself, so
    /// cancelling it disturbs no other.
    idle: Mutex<Vec<ureq::Agent>>,
}

impl Provider for Http {
    fn model(&self) -> &Model {
        &self.server.model
    }

    fn prices(&self) -> Option<Prices> {
        self.prices
    }

    fn chat(&self, request: &Request, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        let mut retries = 0;
        while !request.cancel.is_cancelled() {
            let error = match self.attempt(request, watch) {
                Ok(reply) => return Ok(reply),
                Err(_) if request.cancel.is_cancelled() => break,
                Err(error) => self.explain(error),
            };
            let Some(wait) = retry::wait(&error, retries) else {
                return Err(retry::give_up(error));
            };
            watch(Progress::Retry { error: &error, wait });
            request.cancel.sleep(wait);
            retries += 1;
        }
        Err(Error::cancelled())
    }
}

impl Http {
    pub fn new(server: Server, prices: Option<Prices>) -> Http {
        let session = RandomState::new().hash_one("a random number");
        Http { server, prices, session, idle: Mutex::default() }
    }

    fn attempt(&self, request: &Request, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        let Server { model, endpoint, key, proxy, config, .. } = &self.server;
        let client = self.idle().pop().unwrap_or_else(|| config.new_agent());
        let mut post = client.post(&endpoint.url).content_type("application/json");
        if model.protocol == Protocol::Messages {
            post = post.header("anthropic-version", "2023-06-01");
        }
        post = match (key, model.protocol) {
            (Some(key), Protocol::Messages) => post.header("x-api-key", key),
            (Some(key), _) => post.header("authorization", format!("Bearer {key}")),
            (None, _) => post,
        };
        if self.server.wants_session {
            let session = request.conversation.as_deref().map_or(self.session, stable_hash);
            post = post.header("x-opencode-session", format!("{session:016x}"));
        }
        if let Some(ours) = post.headers_mut() {
            ours.extend(self.server.headers.clone());
        }
        let pieces = transport::post(post, request.body.clone())
            .map_err(|error| failure(error.into(), None))?;
        let mut response = Response { pieces, cancel: &request.cancel, ended: false };
        let reply = response.read(model, proxy.as_ref(), watch);
        if response.ended {
            self.idle().push(client);
        } else {
            // Wakes the thread, and tells the server to stop generating.
            client.shutdown();
        }
        reply
    }

    /// Names the URL and the setting to change, and hides a secret that the server echoed.
    fn explain(&self, mut error: Error) -> Error {
        let Server { endpoint, key, key_name, url_name, .. } = &self.server;
        let query = endpoint.url.split_once('?').map(|(_, query)| query);
        // A shorter key is a placeholder for a local server, and may well be an ordinary word.
        for secret in key.as_deref().into_iter().chain(query).filter(|secret| secret.len() >= 8) {
            error.cause = error.cause.replace(secret, "[key]");
        }
        let values = self.server.headers.values().filter_map(|value| value.to_str().ok());
        for secret in values.flat_map(headers::value_parts).filter(|secret| secret.len() >= 8) {
            error.cause = error.cause.replace(secret, "[header]");
        }
        error.cause = format!("{}: {}", endpoint.public_url, error.cause);
        if error.remedy == UNTRUSTED && self.server.has_own_roots {
            error.remedy = "add the certificate's issuer to the file in SSL_CERT_FILE".into();
        } else if error.remedy.ends_with("the key") {
            error.remedy += &format!(" in {key_name}");
        } else if error.remedy.ends_with("the URL") {
            error.remedy += &format!(" in {url_name}");
        }
        error
    }

    fn idle(&self) -> MutexGuard<'_, Vec<ureq::Agent>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// FNV-1a. The standard library's hash may change from one version of Rust to the next.
fn stable_hash(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

struct Response<'a> {
    pieces: Receiver<Piece>,
    cancel: &'a Cancel,
    /// Read to its end, which leaves the connection fit for another request.
    ended: bool,
}

impl Response<'_> {
    fn read(
        &mut self,
        model: &Model,
        proxy: Option<&Proxy>,
        watch: &mut dyn FnMut(Progress),
    ) -> Result<Reply, Error> {
        let (status, headers) = match self.cancel.recv(&self.pieces, None) {
            Some(Piece::Head(status, headers)) => (status, headers),
            Some(Piece::Failed(error)) => return Err(failure(error, proxy)),
            _ => return Err(Error::cut("no response came")),
        };
        if !(200..300).contains(&status) {
            let mut body = Vec::new();
            while let (true, Ok(Some(bytes))) = (body.len() < MAX_ERROR_BYTES, self.next(None)) {
                body.extend(bytes);
            }
            if let (300..400, Some(location)) = (status, headers.get("location")) {
                body = [b"redirected to ", location.as_bytes()].concat();
            }
            if let Some(packed) = compression(&headers) {
                body = packed.into();
            }
            return Err(retry::obey(
                &headers,
                Error::reported(status, &String::from_utf8_lossy(&body)),
            ));
        }
        if let Some(packed) = compression(&headers) {
            let remedy = "have the server or its gateway obey `Accept-Encoding: identity`";
            return Err(Error::new(ErrorKind::Server, packed, remedy));
        }
        let mut decoder = Decoder::new(model);
        while !decoder.has_ended() {
            match self.next(None) {
                Ok(Some(bytes)) => decoder.feed(&bytes, watch)?,
                Ok(None) => break,
                // A connection that drops after the last word has still delivered the reply.
                Err(error) => return decoder.finish(watch).map_err(|_| error),
            }
        }
        let deadline = Instant::now() + LINGER;
        while !self.ended && self.next(Some(deadline)).is_ok() {}
        decoder.finish(watch)
    }

    /// The body's next bytes, or `None` at its end.
    fn next(&mut self, deadline: Option<Instant>) -> Result<Option<Vec<u8>>, Error> {
        match self.cancel.recv(&self.pieces, deadline) {
            Some(Piece::Bytes(bytes)) => Ok(Some(bytes)),
            Some(Piece::End) => {
                self.ended = true;
                Ok(None)
            }
            Some(Piece::Failed(error)) => Err(failure(error, None)),
            Some(Piece::Head(..)) | None => Err(Error::cut("the stream ended early")),
        }
    }
}

/// Says that the body is compressed, if it is.
fn compression(headers: &HeaderMap) -> Option<String> {
    let coding = headers.get("content-encoding").map(HeaderValue::to_str)?.ok()?.to_lowercase();
    let is_packed = ["gzip", "br", "deflate", "zstd"].iter().any(|name| coding.contains(name));
    is_packed.then(|| format!("the reply is compressed ({}) and cannot be read", one_line(&coding)))
}

fn failure(error: ureq::Error, proxy: Option<&Proxy>) -> Error {
    use io::ErrorKind::{ConnectionRefused, HostUnreachable, InvalidData, NetworkUnreachable};
    use ureq::Error::*;
    let cause = one_line(&error.to_string());
    let unreachable = || match proxy {
        Some(proxy) => proxy.blame(&cause),
        None => Error::settings(&cause, "start the server, or check the URL"),
    };
    let delayed = || match proxy {
        Some(proxy) => Error { kind: ErrorKind::CutStream, transient: true, ..proxy.blame(&cause) },
        None => Error::cut(&cause),
    };
    let untrusted = || Error::settings(&cause, tls_remedy(&cause));
    match &error {
        Timeout(ureq::Timeout::Resolve | ureq::Timeout::Connect) => delayed(),
        Timeout(_) => Error {
            remedy: "try again, or raise LLM_TIMEOUT_S".into(),
            ..Error::cut("timed out: the server went silent")
        },
        HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => unreachable(),
        Io(error) if error.kind() == ConnectionRefused => unreachable(),
        Io(error) if matches!(error.kind(), HostUnreachable | NetworkUnreachable) => delayed(),
        Io(_) if cause.contains("lookup address") => unreachable(),
        Io(error) if error.kind() == InvalidData => untrusted(),
        Tls(_) | Rustls(_) => untrusted(),
        _ => Error::cut(format!("the stream ended early ({cause})")),
    }
}

fn tls_remedy(cause: &str) -> &'static str {
    let cause = cause.to_lowercase();
    if cause.contains("causedasendentity") {
        "the server's certificate is marked as a CA; make it with basicConstraints=CA:FALSE"
    } else if cause.contains("invalidcontenttype") {
        "the server does not speak TLS, so write http:// in the URL"
    } else if cause.contains("expired") {
        "renew the server's certificate, or check this machine's clock"
    } else if cause.contains("not valid for name") {
        "write a name that the certificate has in the URL"
    } else {
        UNTRUSTED
    }
}
