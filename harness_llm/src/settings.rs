//! Which model to use, according to the environment and `.env`.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::time::Duration;

use crate::endpoint::Endpoint;
use crate::http::{Http, Server};
use crate::{Error, Model, Protocol, Provider, StandIn, Usage, dotenv, transport};

/// The variables that hold a model's key. No command should inherit them.
pub const KEY_NAMES: [&str; 4] = [LLM.key, OPENCODE.key, OPENAI.key, ANTHROPIC.key];

/// A key and the base URL that goes with it. Families never mix.
#[derive(Clone, Copy, PartialEq)]
struct Family {
    key: &'static str,
    url: &'static str,
}

const LLM: Family = Family { key: "LLM_API_KEY", url: "LLM_BASE_URL" };
const OPENCODE: Family = Family { key: "OPENCODE_API_KEY", url: "OPENCODE_BASE_URL" };
const OPENAI: Family = Family { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL" };
const ANTHROPIC: Family = Family { key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL" };

const OPENAI_URL: &str = "https://api.openai.com/v1";

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    pub input: f64,
    pub cached: f64,
    pub output: f64,
}

impl Prices {
    pub fn cost(&self, usage: &Usage) -> f64 {
        let fresh = usage.input.saturating_sub(usage.cached) as f64;
        (fresh * self.input + usage.cached as f64 * self.cached + usage.output as f64 * self.output)
            / 1e6
    }
}

/// No `Debug`: it holds the key.
pub struct Settings {
    /// Which model and host, and where that was set: one line for the user.
    pub summary: String,
    pub warnings: Vec<String>,
    pub prices: Option<Prices>,
    server: Option<Server>,
}

impl Settings {
    /// Reads the environment, and `.env` in the current folder.
    pub fn load() -> Result<Settings, Error> {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let environment = env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
        let mut warnings = Vec::new();
        let file = dotenv::read(Path::new(".env")).unwrap_or_else(|error| {
            warnings.push(format!(".env was skipped: {error}"));
            dotenv::DotEnv::default()
        });
        for number in file.bad_lines.iter().take(5) {
            warnings.push(format!(".env line {number} was skipped: it is not NAME=value"));
        }
        Ok(Settings { warnings, ..Settings::choose(&environment, &file.values)? })
    }

    /// Decides from the real environment's variables and those of `.env`.
    pub fn choose(
        environment: &BTreeMap<String, String>,
        file: &BTreeMap<String, String>,
    ) -> Result<Settings, Error> {
        let both = Variables(vec![environment, file]);
        let real = Variables(vec![environment]);
        let (warnings, prices) = (Vec::new(), both.prices()?);
        let Some(family) = both.family()? else {
            let summary =
                "the offline stand-in (.env.example shows how to use a real model)".into();
            return Ok(Settings { summary, warnings, prices, server: None });
        };
        if let Ok(Some(own)) = real.family()
            && own != family
        {
            return Err(Error::settings(
                format!("the environment selects {}, but .env selects {}", own.key, family.key),
                "unset the one that you do not want, or export the settings from .env",
            ));
        }
        let server = both.server(family, &real)?;
        let place = |name: &str| if real.get(name).is_some() { "the environment" } else { ".env" };
        let set = [family.url, family.key].into_iter().filter(|name| both.get(name).is_some());
        let sources: Vec<String> = set.map(|name| format!("{name} from {}", place(name))).collect();
        let (name, url) = (&server.model.name, &server.endpoint.public_url);
        let summary = format!("{} at {url} ({})", name.escape_debug(), sources.join(", "));
        Ok(Settings { summary, warnings, prices, server: Some(server) })
    }

    pub fn provider(&self) -> Box<dyn Provider> {
        match &self.server {
            Some(server) => Box::new(Http::new(server.clone())),
            None => Box::new(StandIn::default()),
        }
    }
}

/// Maps of variables. The first that has a name wins, and an empty value is no value.
struct Variables<'a>(Vec<&'a BTreeMap<String, String>>);

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().filter_map(|map| Some(map.get(name)?.trim())).find(|value| !value.is_empty())
    }

    /// `None` means the stand-in.
    fn family(&self) -> Result<Option<Family>, Error> {
        let provider = self.get("LLM_PROVIDER");
        let vendors: &[Family] = match provider {
            None => &[OPENCODE, OPENAI, ANTHROPIC],
            Some("offline") => return Ok(None),
            Some("openai") => &[OPENAI, OPENCODE],
            Some("responses") => &[OPENAI],
            Some("anthropic") => &[ANTHROPIC],
            Some(_) => {
                return Err(invalid("LLM_PROVIDER", "openai, anthropic, responses or offline"));
            }
        };
        if self.get(LLM.key).or(self.get(LLM.url)).is_some() {
            return Ok(Some(LLM));
        }
        match (vendors.iter().find(|vendor| self.get(vendor.key).is_some()), provider) {
            (None, Some(provider)) => Err(Error::settings(
                format!("LLM_PROVIDER is {provider}, but there is no key for it"),
                format!("set {}, LLM_API_KEY or LLM_BASE_URL", vendors[0].key),
            )),
            (vendor, _) => Ok(vendor.copied()),
        }
    }

    fn server(&self, family: Family, real: &Variables) -> Result<Server, Error> {
        let named_url = self.get(family.url).map(|url| url.trim_end_matches('/'));
        let (protocol, default_url) = match (family, self.get("LLM_PROVIDER")) {
            (OPENCODE, _) => (Protocol::Chat, "https://opencode.ai/zen/go/v1"),
            (ANTHROPIC, _) | (_, Some("anthropic")) => {
                (Protocol::Messages, "https://api.anthropic.com")
            }
            (_, Some("responses")) => (Protocol::Responses, OPENAI_URL),
            (OPENAI, _) if named_url.is_none_or(|url| url == OPENAI_URL) => {
                (Protocol::Responses, OPENAI_URL)
            }
            _ => (Protocol::Chat, OPENAI_URL),
        };
        let url = named_url.unwrap_or(default_url);
        // A cloned repository can plant a `.env`, and must not be able to collect your key.
        if real.get(family.key).is_some() && real.get(family.url).is_none() && url != default_url {
            return Err(Error::settings(
                format!(
                    "{} is from the environment, but only .env names {}",
                    family.key, family.url
                ),
                format!(
                    "if you trust that address, export {} too, or move the key to .env",
                    family.url
                ),
            ));
        }
        let endpoint = Endpoint::new(url, protocol)
            .map_err(|why| Error::settings(format!("{} {why}", family.url), "correct it"))?;
        let key = self.get(family.key);
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(invalid(family.key, "the key alone, without spaces or curly quotes"));
        }
        let default_name = (family == OPENCODE).then_some("deepseek-v4-pro");
        let Some(name) = self.get("LLM_MODEL").or(self.get("MINI_HARNESS_MODEL")).or(default_name)
        else {
            let cause = format!("no model is named for {}", endpoint.public_base);
            return Err(Error::settings(
                cause,
                "set LLM_MODEL, or LLM_PROVIDER=offline for the stand-in",
            ));
        };
        let stream = match self.get("LLM_STREAM") {
            None | Some("1" | "true") => true,
            Some("0" | "false") => false,
            Some(_) => return Err(invalid("LLM_STREAM", "0 or 1")),
        };
        let silence = Duration::from_secs(self.number("LLM_TIMEOUT_S")?.unwrap_or(300).into());
        let (base_url, max_tokens) = (endpoint.public_base.clone(), self.number("LLM_MAX_TOKENS")?);
        Ok(Server {
            model: Model { protocol, base_url, name: name.into(), stream, max_tokens },
            config: transport::config(&endpoint, silence, real.get("SSL_CERT_FILE"))?,
            endpoint,
            key: key.map(String::from),
            key_name: family.key,
            url_name: family.url,
        })
    }

    fn number(&self, name: &str) -> Result<Option<u32>, Error> {
        match self.get(name).map(str::parse) {
            None => Ok(None),
            Some(Ok(number @ 1..)) => Ok(Some(number)),
            Some(_) => Err(invalid(name, "a whole number above 0")),
        }
    }

    fn prices(&self) -> Result<Option<Prices>, Error> {
        let Some(text) = self.get("LLM_PRICES") else { return Ok(None) };
        let price =
            |part: &str| part.trim().parse().ok().filter(|price| (0.0..1e6).contains(price));
        match text.split(',').map(price).collect::<Vec<_>>()[..] {
            [Some(input), Some(cached), Some(output)] => Ok(Some(Prices { input, cached, output })),
            _ => Err(invalid("LLM_PRICES", "input,cached,output in dollars per million tokens")),
        }
    }
}

/// The value is left out, in case a key was pasted into the wrong place.
fn invalid(name: &str, expected: &str) -> Error {
    Error::settings(format!("the value of {name} is not valid"), format!("set it to {expected}"))
}
