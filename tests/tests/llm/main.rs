//! `harness_llm` through its public API, on written-out bytes and loopback servers.

mod cancel;
mod captures;
mod dotenv;
mod encoding;
mod errors;
mod framing;
mod headers;
mod https;
mod offline;
mod proxies;
mod real_server;
mod reasoning;
mod refusals;
mod replies;
mod retries;
mod server;
mod settings;
mod support;
mod transport;
mod vendors;
