//! From a base URL, as people write it, to the URL that requests go to.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::Protocol;

const MALFORMED: &str = "is not a URL that starts with http:// or https://";

/// No `Debug`: `url` may hold a password, or a key in its query.
#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    /// `url`, and the base that it came from, without credentials or query.
    pub public_url: String,
    pub public_base: String,
    pub host: String,
    pub is_loopback: bool,
}

fn path_of(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Chat => "/chat/completions",
        Protocol::Messages => "/messages",
        Protocol::Responses => "/responses",
    }
}

impl Endpoint {
    pub fn new(base: &str, protocol: Protocol) -> Result<Endpoint, &'static str> {
        let uri: Uri = base.parse().map_err(|_| MALFORMED)?;
        let path = uri.path().trim_end_matches('/');
        let all = [Protocol::Chat, Protocol::Messages, Protocol::Responses];
        let full_path = match all.into_iter().find(|&other| path.ends_with(path_of(other))) {
            Some(named) if named == protocol => path.to_string(),
            Some(_) => return Err("ends in another protocol's path than LLM_PROVIDER selects"),
            // OpenAI's bases include their version and Anthropic's do not.
            None if path.is_empty()
                || (protocol == Protocol::Messages && !path.ends_with("/v1")) =>
            {
                format!("{path}/v1{}", path_of(protocol))
            }
            None => format!("{path}{}", path_of(protocol)),
        };
        Endpoint::at(&uri, path, &full_path)
    }

    /// A URL that requests go to as it is.
    pub fn exact(url: &str) -> Result<Endpoint, &'static str> {
        let uri: Uri = url.parse().map_err(|_| MALFORMED)?;
        Endpoint::at(&uri, uri.path(), uri.path())
    }

    fn at(uri: &Uri, path: &str, full_path: &str) -> Result<Endpoint, &'static str> {
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(MALFORMED);
        };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let host_and_port = authority.as_str().rsplit('@').next().unwrap_or_default();
        let host = authority.host().trim_matches(['[', ']']);
        Ok(Endpoint {
            url: format!("{scheme}://{authority}{full_path}{query}"),
            public_url: format!("{scheme}://{host_and_port}{full_path}"),
            public_base: format!("{scheme}://{host_and_port}{path}"),
            host: host.into(),
            is_loopback: host == "localhost"
                || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
        })
    }

    pub fn is_https(&self) -> bool {
        self.url.starts_with("https:")
    }
}
