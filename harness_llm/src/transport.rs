//! One HTTP exchange, on a thread of its own.
//!
//! A name lookup, a connect and a read all block, and a signal wakes none of
//! them. So a thread does the blocking, and the caller waits on a channel,
//! which it can stop doing at any time.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{fs, thread};

use ureq::RequestBuilder;
use ureq::config::Config;
use ureq::http::HeaderMap;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::typestate::WithBody;

use crate::endpoint::Endpoint;
use crate::proxy::Proxy;
use crate::{Error, sources};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub enum Piece {
    Head(u16, HeaderMap),
    Bytes(Vec<u8>),
    End,
    Failed(ureq::Error),
}

/// For a server that is not a model's: its URL, and the proxy and certificates that lead to it.
pub fn config_for(url: &str, silence: Duration) -> Result<(String, Config), String> {
    let endpoint = Endpoint::exact(url).map_err(|why| format!("its url {why}"))?;
    let environment = sources::environment();
    let proxy = Proxy::choose(&endpoint, &environment).map_err(|error| error.to_string())?;
    let roots = environment.get("SSL_CERT_FILE").filter(|path| !path.is_empty());
    let config = config(&endpoint, proxy.as_ref(), silence, roots.map(String::as_str));
    Ok((endpoint.url, config.map_err(|error| error.to_string())?))
}

pub(crate) fn config(
    endpoint: &Endpoint,
    proxy: Option<&Proxy>,
    silence: Duration,
    roots: Option<&str>,
) -> Result<Config, Error> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds much faster")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ring);
    if let Some(path) = roots.filter(|_| endpoint.is_https()) {
        tls = tls.root_certs(read_roots(path)?);
    }
    let config = Config::builder()
        .tls_config(tls.build())
        .user_agent("learn-agent-harness")
        .proxy(proxy.map(|proxy| proxy.address.clone()))
        // Left unsaid, a server is free to compress.
        .accept_encoding("identity")
        // Otherwise an error's body and its `Retry-After` would be lost.
        .http_status_as_error(false)
        // A redirect would carry `x-api-key` to whatever host it names.
        .max_redirects(0)
        // Each connection starts by clearing both. The input has to hold a response's whole head.
        .input_buffer_size(64 << 10)
        .output_buffer_size(32 << 10)
        .max_idle_age(Duration::from_secs(90))
        .timeout_resolve((!endpoint.is_loopback).then_some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        // A limit on silence, not on the whole: a long reply is healthy while it flows.
        .timeout_per_read(Some(silence))
        .timeout_per_write(Some(silence));
    Ok(config.build())
}

fn read_roots(path: &str) -> Result<RootCerts, Error> {
    let unusable = |why: String| {
        Error::settings(
            format!("SSL_CERT_FILE names `{path}`: {why}"),
            "name a PEM file, or unset it",
        )
    };
    let pem = fs::read(path).map_err(|error| unusable(error.to_string()))?;
    let mut certificates = Vec::new();
    for item in ureq::tls::parse_pem(&pem) {
        if let PemItem::Certificate(certificate) =
            item.map_err(|error| unusable(error.to_string()))?
        {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(unusable("it holds no certificate".into()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

/// Starts the exchange. Its last piece is `End` or `Failed`.
pub fn post(request: RequestBuilder<WithBody>, body: Arc<String>) -> io::Result<Receiver<Piece>> {
    let (sender, pieces) = mpsc::sync_channel(16);
    thread::Builder::new().spawn(move || {
        let last = exchange(request, &body, &sender).map_or_else(Piece::Failed, |()| Piece::End);
        let _ = sender.send(last);
    })?;
    Ok(pieces)
}

fn exchange(
    request: RequestBuilder<WithBody>,
    body: &str,
    sender: &SyncSender<Piece>,
) -> Result<(), ureq::Error> {
    let (head, body) = request.send(body)?.into_parts();
    let mut reader = body.into_reader();
    let mut buffer = [0; 16 * 1024];
    let mut piece = Piece::Head(head.status.as_u16(), head.headers);
    while sender.send(piece).is_ok() {
        match reader.read(&mut buffer)? {
            0 => break,
            length => piece = Piece::Bytes(buffer[..length].to_vec()),
        }
    }
    Ok(())
}
