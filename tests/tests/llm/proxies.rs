//! Proxies are chosen as curl chooses them. Only a proxy on loopback is ever sent anything.

use harness_llm::ErrorKind;

use crate::server::{Server, closed_url, provider_at, status};
use crate::settings::{choose, refusal};
use crate::support::*;

/// The variable whose proxy leads to `url`, according to the settings' summary.
fn proxy_for(url: &str, set: &str) -> Option<String> {
    let summary = choose(&format!("LLM_BASE_URL={url} LLM_MODEL=m {set}"), "").unwrap().summary;
    Some(summary.split_once("through the proxy in ")?.1.trim_end_matches(')').into())
}

#[test]
fn the_schemes_own_variable_comes_first_and_lower_case_before_upper() {
    for (scheme, set, expected) in [
        ("https", "all_proxy=socks5://p HTTPS_PROXY=p https_proxy=p:1", Some("https_proxy")),
        ("https", "all_proxy=p HTTPS_PROXY=https://p https_proxy=", Some("HTTPS_PROXY")),
        ("https", "http_proxy=p ALL_PROXY=p", Some("ALL_PROXY")),
        ("https", "http_proxy=p", None),
        ("http", "all_proxy=p https_proxy=p http_proxy=p", Some("http_proxy")),
        ("http", "https_proxy=p HTTP_PROXY=p", None),
    ] {
        assert_eq!(proxy_for(&format!("{scheme}://a.invalid"), set).as_deref(), expected, "{set}");
    }
}

#[test]
fn no_proxy_takes_domains_addresses_and_ranges() {
    for (host, list, is_direct) in [
        ("a.invalid", "*", true),
        ("a.invalid", "b.invalid,\tA.Invalid", true),
        ("api.a.invalid:8443", "a.invalid", true),
        ("a.invalid", ".a.invalid", true),
        ("aa.invalid", "a.invalid", false),
        ("192.0.2.7", "192.0.2.7", true),
        ("192.0.2.7", "192.0.2.0/29", true),
        ("192.0.2.8", "192.0.2.0/29,2.8,192.0.2.0/99,::/0,/", false),
        ("[2001:db8::1]", "2001:db8::/32", true),
        ("localhost", "", true),
    ] {
        for name in ["no_proxy", "NO_PROXY"] {
            let proxy =
                proxy_for(&format!("https://{host}"), &format!("all_proxy=p {name}={list}"));
            assert_eq!(proxy.is_none(), is_direct, "{host} with {list}");
        }
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_refused_and_not_passed_by() {
    for proxy in ["socks5://me:secret@p:1", "ftp://me:secret@p", "http://"] {
        let set = format!("LLM_BASE_URL=https://a.invalid LLM_MODEL=m ALL_PROXY={proxy}");
        let line = refusal(&set, "");
        assert!(line.starts_with("ALL_PROXY") && line.contains("a.invalid to no_proxy"), "{line}");
    }
}

#[test]
fn dotenv_cannot_name_a_proxy() {
    let settings = choose("LLM_BASE_URL=https://a.invalid LLM_MODEL=m", "https_proxy=p");
    assert!(!settings.unwrap().summary.contains("proxy"));
}

#[test]
fn a_proxy_that_refuses_or_is_dead_is_blamed_without_its_password() {
    let (refusing, (dead, _held)) = (Server::start(vec![status(407, "", "")]), closed_url());
    for url in [&refusing.url, &dead] {
        let proxy = url.replace("//", "//me:secret@");
        let provider = provider_at("https://a.invalid", &[("https_proxy", &proxy)]);
        let (error, wait) = first_failure(&*provider);
        assert_eq!((error.kind, wait), (ErrorKind::Settings, None));
        assert!(error.cause.contains(url.trim_start_matches("http://")), "{error}");
        assert!(error.remedy.starts_with("check https_proxy"), "{error}");
        assert!(!error.to_string().contains("secret") && !error.remedy.contains("LLM_"), "{error}");
    }
    assert_eq!(refusing.request().target, "CONNECT a.invalid:443");
}
