//! Which proxy leads to a server. The rules are curl's, so that what works there works here.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ureq::ProxyProtocol;

use crate::Error;
use crate::endpoint::Endpoint;

/// No `Debug`: `address` may hold a password.
#[derive(Clone)]
pub struct Proxy {
    pub address: ureq::Proxy,
    pub variable: &'static str,
}

impl Proxy {
    /// `None` means a direct connection.
    pub fn choose(
        endpoint: &Endpoint,
        environment: &BTreeMap<String, String>,
    ) -> Result<Option<Proxy>, Error> {
        let first_set = |names: &[&'static str]| {
            let value_of = |name: &str| environment.get(name).map_or("", |value| value.trim());
            names.iter().map(|&name| (name, value_of(name))).find(|(_, value)| !value.is_empty())
        };
        let (_, exceptions) = first_set(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
        if endpoint.is_loopback || is_listed(&endpoint.host, exceptions) {
            return Ok(None);
        }
        // `HTTP_PROXY` is never read, since under CGI a visitor's `Proxy` header sets it.
        let names: &[&str] = if endpoint.is_https() {
            &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
        } else {
            &["http_proxy", "all_proxy", "ALL_PROXY"]
        };
        let Some((variable, url)) = first_set(names) else { return Ok(None) };
        let why = match ureq::Proxy::new(url) {
            Ok(address) if speaks_http(&address) => return Ok(Some(Proxy { address, variable })),
            Ok(_) => "names a SOCKS proxy, which is not supported",
            Err(_) => "is not a proxy's URL",
        };
        Err(Error::settings(
            format!("{variable} {why}"),
            format!("set {} to http://HOST:PORT, or add {} to no_proxy", names[0], endpoint.host),
        ))
    }

    /// With a proxy, it is the only host that we look up or connect to.
    pub fn blame(&self, cause: &str) -> Error {
        let (host, port) = (self.address.host(), self.address.port());
        Error::settings(
            format!("no way through the proxy at {host}:{port} ({cause})"),
            format!("check {}, or add the server's host to no_proxy", self.variable),
        )
    }
}

fn speaks_http(address: &ureq::Proxy) -> bool {
    matches!(address.protocol(), ProxyProtocol::Http | ProxyProtocol::Https)
}

/// A name covers its subdomains, an address may be a range, and `*` alone is every host.
fn is_listed(host: &str, list: &str) -> bool {
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    let bare = |name: &str| name.trim_matches('.').to_lowercase();
    match host.parse() {
        _ if list == "*" => true,
        Ok(address) => entries.any(|entry| is_in_range(address, entry).unwrap_or(false)),
        Err(_) => {
            let dotted = format!(".{}", bare(host));
            entries.any(|entry| dotted.ends_with(&format!(".{}", bare(entry))))
        }
    }
}

/// `range` is an address, or one with the length of its prefix, as in `10.0.0.0/8`.
fn is_in_range(address: IpAddr, range: &str) -> Option<bool> {
    let Some((network, prefix)) = range.split_once('/') else {
        return Some(address == range.parse::<IpAddr>().ok()?);
    };
    let shared_bits = match (address, network.parse().ok()?) {
        (IpAddr::V4(ours), IpAddr::V4(theirs)) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        (IpAddr::V6(ours), IpAddr::V6(theirs)) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        _ => return None,
    };
    Some(shared_bits >= prefix.parse().ok()?)
}
