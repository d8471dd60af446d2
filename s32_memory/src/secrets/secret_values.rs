//! Picks the secrets out of a variable or a file, and leaves what is harmless, such as a path or a plain URL.

use std::collections::BTreeMap;
use std::path::Path;

use harness_llm::{SECRET_NAMES, dotenv};

use crate::secrets::secret_files;

/// A shorter value, such as `true` or `postgres`, would be found everywhere.
const MIN_CHARS: usize = 12;
/// The same for a value that mixes letters and digits, and so is no word.
const MIN_MIXED_CHARS: usize = 8;
/// A run of so many letters and digits is taken for a key, whatever it is called.
const MIN_RANDOM_CHARS: usize = 20;

/// Each text to look for, and what takes its place. No `Debug`, so that it cannot be printed by accident.
#[derive(Default)]
pub struct SecretValues(pub BTreeMap<String, String>);

/// `MY_API_KEY`, `PGPASSWORD` and `_authToken` are a secret's names. `KEYBOARD` and `PWD` are not.
pub fn is_secret_name(name: &str) -> bool {
    const WORDS: [&str; 8] =
        ["KEY", "PASS", "PWD", "PAT", "PASSPHRASE", "SECRETS", "AUTHORIZATION", "COOKIE"];
    const ENDINGS: [&str; 8] =
        ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"];
    let name = name.to_uppercase();
    // Git fails if it is not given the names of its settings.
    if name == "PWD" || name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let is_secret_word =
        |word: &str| WORDS.contains(&word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    SECRET_NAMES.contains(&name.as_str())
        || words.last() == Some(&"AUTH")
        || words.into_iter().any(is_secret_word)
}

impl SecretValues {
    pub fn take_variable(&mut self, name: &str, value: &str) {
        self.take_named(name, value);
        if value.contains("://") || value.to_lowercase().contains("password=") {
            self.take_line(name, value);
        }
    }

    /// For text that nobody meant the model to read, where a key may have any name.
    pub fn take_private(&mut self, name: &str, value: &str) {
        self.take_named(name, value);
        self.take_line(name, value);
        for word in value.split(|c: char| !c.is_ascii_alphanumeric()) {
            let is_commit = word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            if word.len() >= MIN_RANDOM_CHARS && is_mixed(word) && !is_commit {
                self.add(name, word);
            }
        }
    }

    pub fn take_file(&mut self, path: &Path, text: &str) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if secret_files::is_env_file(path) {
            for (name, value) in dotenv::parse(text).values {
                self.take_private(&name, &value);
            }
        } else if file == ".pgpass" {
            text.lines()
                .flat_map(|line| line.splitn(5, ':').nth(4))
                .for_each(|word| self.add(&file, word));
        } else if !text.trim().contains([' ', '\n', ':', '=']) {
            self.add(&file, text.trim());
        }
        let words: Vec<&str> = text.split_whitespace().collect();
        for pair in words.windows(2).filter(|pair| pair[0] == "password") {
            self.add(&file, pair[1]);
        }
        let mut is_in_key = false;
        for line in text.lines().map(str::trim) {
            if line.starts_with("-----") {
                is_in_key = line.contains("BEGIN") && line.contains("PRIVATE KEY");
            } else if is_in_key {
                self.add(&file, line);
            } else {
                self.take_line(&file, line);
            }
        }
    }

    /// Takes each `NAME=value` and `NAME: value`, in any dialect, and what a URL has before its host.
    fn take_line(&mut self, source: &str, line: &str) {
        const QUOTES: [char; 3] = ['"', '\'', '`'];
        for (position, _) in line.match_indices(['=', ':']).take(100) {
            let before = line[..position].trim_end_matches([' ', '"', '\'']);
            let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c);
            let name = before.rsplit(is_outside).next().unwrap_or_default();
            let value = line[position + 1..].trim();
            if let Some(address) = value.strip_prefix("//") {
                self.take_login(source, address);
            } else if let Some(quoted) = value.strip_prefix(QUOTES) {
                self.take_named(name, quoted.split(&value[..1]).next().unwrap_or_default());
            } else {
                let bare = value.split(['#', '&', ';', ',', '"']).next().unwrap_or_default();
                self.take_named(name, bare);
            }
        }
    }

    /// `address` is a URL without its scheme.
    fn take_login(&mut self, source: &str, address: &str) {
        let address = address.split([' ', '"', '\'']).next().unwrap_or_default();
        let Some((login, _)) = address.rsplit_once('@') else { return };
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        if user.contains('/') || is_port {
            return;
        }
        if user.len() >= MIN_RANDOM_CHARS {
            self.add(source, user);
        }
        self.add(source, password);
        if !password.is_empty() && password != user && !password.starts_with('$') {
            // However short, it can be recognised in its place.
            self.0.insert(format!("{user}:{password}@"), format!("{user}:[redacted {source}]@"));
        }
    }

    fn take_named(&mut self, name: &str, value: &str) {
        let name_ends =
            |endings: &[&str]| endings.iter().any(|end| name.to_uppercase().ends_with(end));
        let is_place = name_ends(&["FILE", "PATH", "DIR"]) && value.starts_with(['/', '.', '~'])
            || name_ends(&["URL", "URI", "ENDPOINT"]) && value.starts_with("http");
        if !is_secret_name(name) || is_place {
            return;
        }
        // A part may turn up alone, such as one line of a long key or the token in a header.
        for part in harness_llm::secret_parts(name, value) {
            let token = part.split_once(' ').filter(|(scheme, _)| {
                ["bearer", "basic", "token"].contains(&scheme.to_lowercase().as_str())
            });
            self.add(name, token.map_or(part, |(_, token)| token));
        }
    }

    /// A value of several lines is left to its lines, so that redaction never moves a line's number.
    fn add(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let shortest = if is_mixed(value) { MIN_MIXED_CHARS } else { MIN_CHARS };
        let is_reference = value.starts_with("${") || value.starts_with("$(");
        let is_frame = value.starts_with("-----") && value.matches("-----").count() == 2;
        if value.chars().count() >= shortest && !value.contains('\n') && !is_reference && !is_frame
        {
            self.0.entry(value.into()).or_insert(format!("[redacted {name}]"));
        }
    }
}

fn is_mixed(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
}
