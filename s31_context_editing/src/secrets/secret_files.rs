//! Says whether a file holds secrets: by its name in any letter case, by its place, or because it is a private key.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::os::disk;

/// Where programs keep credentials. These are secret in any folder, with all that is in them.
const ANYWHERE: [&str; 23] = [
    ".ssh",
    ".gnupg",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".git-credentials",
    ".vault-token",
    ".s3cfg",
    ".credentials.json",
    ".aws/credentials",
    ".kube/config",
    ".docker/config.json",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".config/gh",
    ".config/gcloud",
    ".config/git/credentials",
    ".streamlit/secrets.toml",
];
/// A project often keeps ordinary files in a folder of one of these names.
const AT_HOME: [&str; 4] = [".aws", ".azure", ".docker", ".kube"];
const KEY_EXTENSIONS: [&str; 6] = ["key", "p12", "pfx", "ppk", "jks", "keystore"];
/// A file such as `.env.sample` is committed to show the names, and has no real values.
const TEMPLATES: [&str; 6] = ["example", "sample", "template", "tmpl", "tpl", "dist"];
/// A file such as `prod.env.bak` is as secret as the one that it is named after.
const COPIES: [&str; 6] = ["~", ".bak", ".backup", ".old", ".orig", ".local"];

/// The real paths of the credentials in the home folder. Any of them may be a link.
pub static IN_HOME: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let home = env::home_dir().unwrap_or("/".into());
    let names = ANYWHERE.iter().chain(&AT_HOME);
    let paths = names.map(|name| home.join(name)).filter(|path| path.exists());
    paths.filter_map(|path| path.canonicalize().ok()).collect()
});

/// Takes an absolute path, which need not exist.
pub fn is_secret(path: &Path) -> bool {
    let plain = plain(path);
    is_env_file(path)
        || ANYWHERE.iter().any(|place| has_parts(&plain, place))
        || IN_HOME.iter().any(|place| disk::is_within(path, place))
        || is_private_key(path, &plain)
}

/// Such as `.env`, `.env.local`, `prod.env` and `.envrc`.
pub fn is_env_file(path: &Path) -> bool {
    let plain = plain(path);
    let name = plain.rsplit('/').next().unwrap_or_default();
    let starts_with = |start: &&str| {
        name.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    (name.ends_with(".env") || [".env", ".envrc", ".flaskenv", ".dev.vars"].iter().any(starts_with))
        && !is_template(path)
}

fn is_template(path: &Path) -> bool {
    let whole = path.to_string_lossy().to_lowercase();
    let last_word = whole.trim_end_matches(".env").rsplit(['/', '.', '-', '_']).next();
    TEMPLATES.contains(&last_word.unwrap_or_default())
}

fn is_private_key(path: &Path, plain: &str) -> bool {
    let name = plain.rsplit('/').next().unwrap_or_default();
    match name.rsplit_once('.') {
        // A certificate has the same extension, and is public.
        Some((_, "pem" | "p8" | "asc")) => start_of(path, 64 << 10).contains("PRIVATE KEY"),
        Some((_, extension)) => KEY_EXTENSIONS.contains(&extension),
        None if matches!(name, "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519") => true,
        None => {
            let start = start_of(path, 64);
            start.starts_with("-----BEGIN") && start.contains("PRIVATE KEY")
        }
    }
}

fn start_of(path: &Path, count: u64) -> String {
    let mut bytes = Vec::new();
    // Open only a regular file, since opening a named pipe waits for ever.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into()
}

/// The path in lower case, and without the ending that a copy is given.
fn plain(path: &Path) -> String {
    let mut text = path.to_string_lossy().to_lowercase();
    while let Some(ending) = COPIES.iter().find(|ending| text.ends_with(*ending)) {
        text.truncate(text.len() - ending.len());
    }
    text
}

/// Whether `parts` is in `path` as whole names.
fn has_parts(path: &str, parts: &str) -> bool {
    path.contains(parts) && format!("{path}/").contains(&format!("/{parts}/"))
}
