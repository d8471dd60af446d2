//! Fills in `${NAME}` and `${NAME:-default}` from the environment, or names the variable that is missing.

use std::collections::BTreeMap;
use std::env;

pub fn expand(text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((inside, after)) = opened.split_once('}')
    {
        expanded += before;
        // This is how VS Code and Cursor write it.
        let inside =
            inside.strip_prefix("env:").filter(|name| !name.starts_with('-')).unwrap_or(inside);
        expanded += &match inside.split_once(":-") {
            Some((name, default)) => {
                env::var(name).ok().filter(|value| !value.is_empty()).unwrap_or(default.into())
            }
            None => env::var(inside).map_err(|_| format!("the variable `{inside}` is not set"))?,
        };
        rest = after;
    }
    Ok(expanded + rest)
}

pub fn expand_each(texts: &[String]) -> Result<Vec<String>, String> {
    texts.iter().map(|text| expand(text)).collect()
}

/// The same for each value. The names stay as they are.
pub fn expand_values(pairs: &BTreeMap<String, String>) -> Result<Vec<(String, String)>, String> {
    pairs.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect()
}
