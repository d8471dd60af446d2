//! Replaces a folder's path in JSON text, but not where it is a part of some other path.

use serde_json::json;

pub fn replace(json: &str, from: &str, to: &str) -> String {
    let (from, to) = (escaped(from), escaped(to));
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let mut replaced = String::new();
    let mut done = 0;
    for (start, _) in json.match_indices(&from) {
        let (before, after) = (&json[..start], &json[start + from.len()..]);
        let follows_space = before.ends_with("\\n") || before.ends_with("\\t");
        let follows_name = before.ends_with(is_in_name) || before.ends_with('.');
        if (follows_space || !follows_name) && !after.starts_with(is_in_name) {
            replaced += &json[done..start];
            replaced += &to;
            done = start + from.len();
        }
    }
    replaced + &json[done..]
}

fn escaped(text: &str) -> String {
    let quoted = json!(text).to_string();
    quoted[1..quoted.len() - 1].into()
}
