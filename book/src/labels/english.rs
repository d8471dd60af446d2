//! The labels of the English edition.

use super::Labels;

pub const ENGLISH: Labels = Labels {
    description: "A course in Rust that builds a coding agent's harness",

    chapter: "Chapter",
    guided_diff: "Guided diff",
    sources: "Sources",
    get_the_code: "Get the code",
    glossary: "Glossary",
    other_files: "Other files",

    first_part: "Prologue",
    stages_part: "Stages",
    manual_part: "The manual",
    repository_part: "In the repository",
    guided_diffs: "Guided diffs",
    untranslated: "This page has not been translated.",

    stepper_section: "## Step through the demo\n\n\
        This is a recording of the demo, stopped at each request to the model. ",
    stepper_key: "One pane shows what has happened so far, and the other what the model is sent. \
        Yellow marks what is new. The bar is the request's size, with a colour for each kind of \
        content.",
    front_caption: "A real run of the demo of {chapter}, one request at a time. ",
    front_caption_crash: "Midway the demo cuts the session's log short, as a crash would, and the \
        agent goes on from what is left. ",

    code_page_title: "{chapter}: {kind}",
    about_guided_diff: "As `scripts/diff {chapter}` shows it.",
    lines_added: "Lines added: {idea} for the idea, {rest} to apply it, and {support} of supporting \
        code (folded).",
    idea_is_whole: "The idea is now whole. ",
    rest_applies_it: "What follows applies it.",
    supporting_code_section: "## Supporting code\n\n\
        You can trust each file's promise and go on, or open it.",
    about_other_files: "Those that the book links to.",
    line_count: "{count} lines",

    how_to_clone: "Clone the repository:\n\n{commands}\n\n## Without the repository",
    how_to_download: "Download {link} ({megabytes} MB). It is a git repository in one file, with \
        the code that these pages show. In the folder where you saved it, run:\n\n{commands}\n\n\
        Run the book's commands from there. [The front page](index.md) says what you need installed.",
};
