//! HTTPS, against a TLS server on loopback.

use std::fs;
use std::sync::Arc;

use harness_llm::ErrorKind;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::server::{Server, ok, provider_at};
use crate::support::*;

fn path_of(name: &str) -> String {
    fixture("tls").join(name).display().to_string()
}

fn tls_server() -> Server {
    let certificate = CertificateDer::from_pem_file(path_of("certificate.pem")).expect("a fixture");
    let key = PrivateKeyDer::from_pem_file(path_of("key.pem")).expect("a fixture");
    #[allow(deprecated, reason = "the client under test uses ring too")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(ring)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(vec![certificate], key))
        .expect("the key fits the certificate");
    Server::start_with(Some(Arc::new(config)), vec![ok(&saying("over TLS")); 2])
}

#[test]
fn a_certificate_anywhere_in_ssl_cert_file_is_trusted() {
    let bundle = tempfile::NamedTempFile::new().unwrap();
    let parts = ["other.pem", "certificate.pem"].map(|name| fs::read(path_of(name)).unwrap());
    fs::write(&bundle, parts.join(&b"# A comment\n"[..])).unwrap();
    let server = tls_server();
    let provider = server.provider_with(&[("SSL_CERT_FILE", bundle.path().to_str().unwrap())]);
    assert_eq!([(); 2].map(|()| answer_of(&*provider).unwrap()), ["over TLS"; 2]);
}

#[test]
fn an_untrusted_or_misnamed_server_is_sent_nothing_and_the_error_names_the_remedy() {
    let server = tls_server();
    let misnamed = server.url.replace("127.0.0.1", "localhost");
    for (url, roots, remedy) in [
        (&server.url, String::new(), "trust the certificate with SSL_CERT_FILE"),
        (&server.url, path_of("other.pem"), "add the certificate's issuer"),
        (&misnamed, path_of("certificate.pem"), "a name that the certificate has"),
    ] {
        let (error, wait) = first_failure(&*provider_at(url, &[("SSL_CERT_FILE", &roots)]));
        assert_eq!((error.kind, wait), (ErrorKind::Settings, None), "{error}");
        assert!(error.remedy.contains(remedy), "{error}");
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_dotenv_file_cannot_add_a_trusted_certificate() {
    let server = tls_server();
    let environment = variables(&[("LLM_BASE_URL", &server.url), ("LLM_MODEL", "m")]);
    let file = variables(&[("SSL_CERT_FILE", &path_of("certificate.pem"))]);
    let provider = crate::support::choose(&environment, &file).unwrap().provider();
    assert!(first_failure(&*provider).0.remedy.contains("SSL_CERT_FILE"));
}

#[test]
fn an_unusable_ssl_cert_file_is_an_error_only_for_https() {
    for roots in [path_of("missing.pem"), path_of("key.pem")] {
        let choose = |url| {
            let set = [("LLM_BASE_URL", url), ("LLM_MODEL", "m"), ("SSL_CERT_FILE", &roots)];
            crate::support::choose(&variables(&set), &variables(&[])).err()
        };
        assert!(choose("https://127.0.0.1").unwrap().cause.contains(&roots));
        assert!(choose("http://127.0.0.1").is_none());
    }
}
