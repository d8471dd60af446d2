//! Which model to use, according to the environment and `.env`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::encoding::EFFORTS;
use crate::endpoint::Endpoint;
use crate::http::{Http, Server};
use crate::proxy::Proxy;
use crate::stand_in::StandIn;
use crate::{Encoding, Error, Model, Protocol, Provider, Sources, Usage, headers, transport};

/// The variables that hold a model's key, and `LLM_HEADERS`, which may hold one under any name.
pub const SECRET_NAMES: [&str; 5] =
    [LLM.key, OPENCODE.key, OPENAI.key, ANTHROPIC.key, headers::SETTING];

/// The variables that decide where a request goes, and what it is taken to cost.
pub const ROUTE_NAMES: [&str; 12] = [
    LLM.url,
    OPENCODE.url,
    OPENAI.url,
    ANTHROPIC.url,
    LLM.key,
    OPENCODE.key,
    OPENAI.key,
    ANTHROPIC.key,
    headers::SETTING,
    "LLM_PROVIDER",
    "LLM_PRICES",
    "LLM_BODY",
];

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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    prices: Option<Prices>,
    encoding: Encoding,
    server: Option<Server>,
}

impl Settings {
    /// Reads the environment, and `.env` in the current folder.
    pub fn load() -> Result<Settings, Error> {
        Settings::choose(&Sources::read())
    }

    pub fn choose(sources: &Sources) -> Result<Settings, Error> {
        let warnings = sources.warnings.clone();
        match Settings::decide(sources) {
            Ok(settings) => Ok(Settings { warnings, ..settings }),
            Err(error) if warnings.is_empty() => Err(error),
            // What was skipped may be the very setting that is missing.
            Err(error) => {
                Err(Error { cause: format!("{} ({})", error.cause, warnings.join("; ")), ..error })
            }
        }
    }

    /// Whether the two would send the same requests to the same place, and count the same cost.
    pub fn is_like(&self, other: &Settings) -> bool {
        let terms = |server: &Server| (server.model.clone(), server.silence);
        self.summary == other.summary
            && self.prices == other.prices
            && self.encoding == other.encoding
            && self.server.as_ref().map(terms) == other.server.as_ref().map(terms)
    }

    fn decide(sources: &Sources) -> Result<Settings, Error> {
        let Sources { environment, dotenv: file, fallback, .. } = sources;
        // A repository's own server could give the orders, even with a key that is not yours.
        let names_server = !matches!(Variables(vec![(FALLBACK, fallback)]).family(), Ok(None));
        let file = if names_server { &BTreeMap::new() } else { file };
        let all = Variables(vec![(ENVIRONMENT, environment), (DOTENV, file), (FALLBACK, fallback)]);
        let (warnings, prices) = (Vec::new(), all.prices()?);
        let encoding = Encoding::latest(all.effort()?, all.body()?);
        let headers = headers::parse(all.get(headers::SETTING).unwrap_or_default())?;
        let Some(family) = all.family()? else {
            let summary =
                "the offline stand-in (for a real model, set LLM_BASE_URL and LLM_MODEL)".into();
            return Ok(Settings { summary, warnings, prices, encoding, server: None });
        };
        if let Ok(Some(exported)) = all.only(&[ENVIRONMENT]).family()
            && exported != family
            && all.only(&[ENVIRONMENT, FALLBACK]).family().ok() != Some(Some(family))
        {
            let (exported, other) = (exported.key, family.key);
            return Err(Error::settings(
                format!("the environment selects {exported}, but .env selects {other}"),
                "unset the one that you do not want, or export the settings from .env",
            ));
        }
        let server = all.server(family, encoding.clone(), headers, environment)?;
        let mut sources = Vec::new();
        for name in [family.url, family.key, headers::SETTING] {
            sources.extend(all.place(name).map(|place| format!("{name} from {place}")));
        }
        if let Some(proxy) = &server.proxy {
            sources.push(format!("through the proxy in {}", proxy.variable));
        }
        let (name, url) = (&server.model.name, &server.endpoint.public_url);
        let summary = format!("{} at {url} ({})", name.escape_debug(), sources.join(", "));
        Ok(Settings { summary, warnings, prices, encoding, server: Some(server) })
    }

    pub fn provider(&self) -> Box<dyn Provider> {
        match &self.server {
            Some(server) => Box::new(Http::new(server.clone(), self.prices)),
            None => Box::new(StandIn::new(self.encoding.clone(), self.prices)),
        }
    }
}

// The places that a variable can come from, as a message names them.
const ENVIRONMENT: &str = "the environment";
const DOTENV: &str = ".env";
const FALLBACK: &str = "your settings";

/// Places and their variables. The first that has a name wins, and an empty value is no value.
struct Variables<'a>(Vec<(&'static str, &'a BTreeMap<String, String>)>);

impl<'a> Variables<'a> {
    fn find(&self, name: &str) -> Option<(&'static str, &'a str)> {
        let mut values =
            self.0.iter().filter_map(|&(place, map)| Some((place, map.get(name)?.trim())));
        values.find(|(_, value)| !value.is_empty())
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.find(name).map(|(_, value)| value)
    }

    fn place(&self, name: &str) -> Option<&'static str> {
        self.find(name).map(|(place, _)| place)
    }

    fn only(&self, places: &[&str]) -> Variables<'a> {
        Variables(self.0.iter().copied().filter(|(place, _)| places.contains(place)).collect())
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

    fn server(
        &self,
        family: Family,
        encoding: Encoding,
        headers: HeaderMap,
        environment: &BTreeMap<String, String>,
    ) -> Result<Server, Error> {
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
        self.check_dotenv(family, url != default_url, &headers)?;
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
        let proxy = Proxy::choose(&endpoint, environment)?;
        let roots = self.only(&[ENVIRONMENT]).get("SSL_CERT_FILE");
        Ok(Server {
            model: Model { protocol, base_url, name: name.into(), stream, max_tokens, encoding },
            config: transport::config(&endpoint, proxy.as_ref(), silence, roots)?,
            has_own_roots: roots.is_some(),
            silence,
            wants_session: family == OPENCODE || endpoint.public_base.contains("opencode"),
            headers,
            proxy,
            endpoint,
            key: key.map(String::from),
            key_name: family.key,
            url_name: family.url,
        })
    }

    /// A cloned repository can plant a `.env`, and must not be able to collect your secrets.
    fn check_dotenv(
        &self,
        family: Family,
        is_unusual_url: bool,
        headers: &HeaderMap,
    ) -> Result<(), Error> {
        let Family { key, url } = family;
        let own_place = |name: &str| self.place(name).filter(|place| *place != DOTENV);
        let own_url = self.only(&[ENVIRONMENT, FALLBACK]).get(url);
        for secret in [key, headers::SETTING] {
            if let Some(place) = own_place(secret)
                && is_unusual_url
                && self.get(url) != own_url
            {
                return Err(Error::settings(
                    format!("{secret} is from {place}, but only .env names {url}"),
                    format!(
                        "if you trust that address, export {url} too, or move {secret} to .env"
                    ),
                ));
            }
        }
        // These would send your key to another host, or your conversation to another account.
        let diverting = ["host", "authorization", "x-api-key", "api-key"];
        if let Some(place) = own_place(key)
            && self.place(headers::SETTING) == Some(DOTENV)
            && let Some(header) = diverting.iter().find(|name| headers.contains_key(**name))
        {
            return Err(Error::settings(
                format!("{key} is from {place}, but LLM_HEADERS in .env sets `{header}`"),
                format!("if you trust that file, export LLM_HEADERS too, or move {key} to .env"),
            ));
        }
        Ok(())
    }

    fn effort(&self) -> Result<Option<String>, Error> {
        match self.get("LLM_EFFORT").map(str::to_lowercase) {
            Some(effort) if !EFFORTS.contains(&effort.as_str()) => {
                Err(invalid("LLM_EFFORT", &format!("one of {}", EFFORTS.join(", "))))
            }
            effort => Ok(effort),
        }
    }

    fn body(&self) -> Result<Value, Error> {
        let Some(text) = self.get("LLM_BODY") else { return Ok(Value::Null) };
        let body: Value = serde_json::from_str(text).unwrap_or_default();
        if !body.is_object() {
            return Err(invalid("LLM_BODY", r#"a JSON object, as in '{"temperature": 0}'"#));
        }
        let ours = ["model", "stream", "system", "instructions", "tools", "messages", "input"];
        match ours.into_iter().find(|name| body.get(name).is_some()) {
            Some(name) => {
                Err(Error::settings(format!("LLM_BODY may not set `{name}`"), "remove that field"))
            }
            None => Ok(body),
        }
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
