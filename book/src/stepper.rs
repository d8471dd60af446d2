//! The stepper's style and script, which the book and `scripts/view` share.

pub const STYLE: &str = include_str!("../web/stepper/stepper.css");

/// Joined, since a page that is opened as a file cannot load modules.
const PARTS: [&str; 8] = [
    include_str!("../web/stepper/labels.zh.js"),
    include_str!("../web/stepper/labels.js"),
    include_str!("../web/stepper/elements.js"),
    include_str!("../web/stepper/bodies.js"),
    include_str!("../web/stepper/history.js"),
    include_str!("../web/stepper/request.js"),
    include_str!("../web/stepper/pane.js"),
    include_str!("../web/stepper/stepper.js"),
];

/// The block keeps the parts' names apart from those of mdBook's scripts.
pub fn script() -> String {
    format!("\"use strict\";\n{{\n{}}}\n", PARTS.join("\n"))
}
