//! A request that a chapter's README shows is one that its demo really sends.

use std::path::Path;

use tests::{Chapter, Value, each_from, json, only};

use crate::page::{Fence, Page, every_page};
use crate::{assert_none, assert_none_as_shipped};

fn marked(page: &Page) -> impl Iterator<Item = &Fence> {
    page.fences.iter().filter(|fence| fence.marker.split(' ').next() == Some("request"))
}

fn sent_by_demo(chapter: &'static Chapter) -> Vec<Value> {
    let outcome = chapter.scene().launch(&["--demo", "--debug"]).without_model().run().success();
    let bodies = outcome.stderr.lines().filter_map(|line| line.strip_prefix("request: "));
    bodies.map(|body| serde_json::from_str(body).unwrap()).collect()
}

/// Equality, but a string that ends in `...` stands for any that starts as it does.
fn stands_for(shown: &Value, real: &Value) -> bool {
    match (shown, real) {
        (Value::String(shown), Value::String(real)) => {
            shown.strip_suffix("...").map_or(shown == real, |start| real.starts_with(start))
        }
        (Value::Array(shown), Value::Array(real)) => {
            shown.len() == real.len() && shown.iter().zip(real).all(|(a, b)| stands_for(a, b))
        }
        (Value::Object(shown), Value::Object(real)) => {
            let is_real = |(name, a)| real.get(name).is_some_and(|b| stands_for(a, b));
            shown.len() == real.len() && shown.iter().all(is_real)
        }
        _ => shown == real,
    }
}

/// The request, or the part of it, that a marker such as `request 2 /messages/0` names.
fn named<'a>(marker: &str, sent: &'a [Value]) -> Option<&'a Value> {
    let mut words = marker.split(' ').skip(1);
    let number: usize = words.next()?.parse().ok()?;
    sent.get(number.checked_sub(1)?)?.pointer(words.next().unwrap_or_default())
}

fn faults(page: &Page, sent: &[Value]) -> Vec<String> {
    let fault = |fence: &Fence| {
        let shown = serde_json::from_str(&fence.lines.join("\n"));
        let what = match named(&fence.marker, sent) {
            None => format!("this names no part of the demo's {} requests", sent.len()),
            Some(real) if shown.is_ok_and(|shown| stands_for(&shown, real)) => return None,
            Some(real) => format!("the demo sends:\n{real:#}"),
        };
        Some(page.fault(fence.span.start + 1, &what))
    };
    marked(page).filter_map(fault).collect()
}

#[test]
fn every_request_in_a_readme_is_one_that_its_demo_sends() {
    let mut found = Vec::new();
    let pages = every_page();
    for chapter in each_from(1) {
        for page in pages.iter().filter(|page| page.chapter() == Some(chapter)) {
            if marked(page).count() > 0 {
                found.extend(faults(page, &sent_by_demo(chapter)));
            }
        }
    }
    assert_none_as_shipped(found);
}

#[test]
fn no_request_is_shown_where_no_demo_would_check_it() {
    let mut pages = every_page();
    pages.retain(|page| page.chapter().is_none_or(|chapter| chapter.number == 0));
    assert_none(pages.iter().flat_map(|page| faults(page, &[])));
}

#[test]
fn the_check_catches_a_request_that_is_changed_incomplete_or_misnumbered() {
    for chapter in only(2) {
        let sent = sent_by_demo(chapter);
        let user = |text: &str| json!({ "content": text, "role": "user" });
        for (marker, shown, count) in [
            ("request 2", sent[1].clone(), 0),
            ("request 1 /messages/1", user("Make check.sh pass."), 0),
            ("request 1 /messages/1", user("Make check..."), 0),
            ("request 1 /messages/1", user("Make check"), 1),
            ("request 1 /messages/1", user("Break..."), 1),
            ("request 1 /messages/1", json!({ "role": "user" }), 1),
            ("request 1 /messages", json!([sent[0]["messages"][0]]), 1),
            ("request 1 /nothing", Value::Null, 1),
            ("request 1", sent[1].clone(), 1),
            ("request 0", sent[0].clone(), 1),
            ("request", sent[0].clone(), 1),
        ] {
            let text = format!("<!-- {marker} -->\n```json\n{shown:#}\n```\n");
            let page = Page::parse(Path::new("README.md"), &text);
            assert_eq!(faults(&page, &sent).len(), count, "{text}");
        }
    }
}
