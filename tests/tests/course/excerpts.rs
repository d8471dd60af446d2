//! Code in the prose is code in the source.

use std::fs;

use crate::assert_none_as_shipped;
use crate::page::{Fence, Page, position_of, selected_pages};

fn faults(page: &Page) -> Vec<String> {
    let fault = |fence: &Fence| {
        let what = match fence.marker.strip_prefix("from ") {
            Some(name) => match fs::read_to_string(page.folder().join(name)) {
                Ok(source) => format!("{name} {}", mismatch(&fence.lines.join("\n"), &source)?),
                Err(error) => format!("{name}: {error}"),
            },
            // `example_feature` builds these.
            None if fence.marker.starts_with("add to ") => return None,
            None if ["rust", "rs"].contains(&&*fence.language) && fence.marker != "sketch" => {
                "Rust needs `<!-- from FILE -->` or `<!-- sketch -->` before it".into()
            }
            None => return None,
        };
        Some(page.fault(fence.span.start + 1, &what))
    };
    page.fences.iter().filter_map(fault).collect()
}

fn trimmed(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// Names the first line of the excerpt that the source lacks at that place.
fn mismatch(excerpt: &str, source: &str) -> Option<String> {
    let (excerpt, source) = (trimmed(excerpt), trimmed(source));
    let mut rest = &source[..];
    for run in excerpt.split(|line| *line == "// ...") {
        let Some(start) = position_of(run, rest) else {
            let lost = (0..run.len()).find(|&last| position_of(&run[..=last], rest).is_none())?;
            let why = if source.contains(&run[lost]) { "has this line elsewhere" } else { "lacks" };
            return Some(format!("{why}: {}", run[lost]));
        };
        rest = &rest[start + run.len()..];
    }
    None
}

#[test]
fn every_excerpt_is_in_the_file_that_it_names() {
    assert_none_as_shipped(selected_pages().iter().flat_map(faults));
}

#[test]
fn the_check_catches_an_excerpt_that_is_changed_reordered_or_unlabelled() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.rs"), "fn a() {\n    one();\n\n    two();\n}\n").unwrap();
    for (marker, code, count) in [
        ("<!-- from a.rs -->", "one();\n  two();", 0),
        ("<!-- from a.rs -->", "fn a() {\n    // ...\n}", 0),
        ("<!-- sketch -->", "three();", 0),
        ("<!-- from a.rs -->", "three();", 1),
        ("<!-- from a.rs -->", "fn a() {\ntwo();", 1),
        ("<!-- from a.rs -->", "two();\n// ...\none();", 1),
        ("<!-- from b.rs -->", "one();", 1),
        ("<!-- from a.rs -->\nProse.", "one();", 1),
    ] {
        let text = format!("{marker}\n```rust\n{code}\n```\n");
        let page = Page::parse(&folder.path().join("README.md"), &text);
        assert_eq!(faults(&page).len(), count, "{text}");
    }
}
