//! Every word that the book adds to the repository's pages. The stepper's are in
//! `web/stepper/labels.js`. A name in braces is filled in where the label is used.

pub struct Labels {
    pub chapter: &'static str,
    pub guided_diff: &'static str,
    pub sources: &'static str,
    pub get_the_code: &'static str,
    pub glossary: &'static str,
    pub other_files: &'static str,

    pub first_part: &'static str,
    pub stages_part: &'static str,
    pub manual_part: &'static str,
    pub repository_part: &'static str,
    pub guided_diffs: &'static str,

    pub stepper_section: &'static str,
    pub stepper_key: &'static str,
    pub front_caption: &'static str,
    pub front_caption_crash: &'static str,

    pub about_guided_diff: &'static str,
    pub supporting_code_section: &'static str,
    pub about_other_files: &'static str,
    pub line_count: &'static str,

    pub how_to_clone: &'static str,
    pub how_to_download: &'static str,
    pub not_found: &'static str,
    pub to_front_page: &'static str,
}

pub const ENGLISH: Labels = Labels {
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

    stepper_section: "## Step through the demo\n\n\
        This is a recording of the demo, stopped at each request to the model.",
    stepper_key: "One pane shows what has happened so far, and the other what the model is sent. \
        Yellow marks what is new. The bar is the request's size, with a colour for each kind of \
        content.",
    front_caption: "A real run of the demo of {chapter}, one request at a time.",
    front_caption_crash: "Midway the demo cuts the session's log short, as a crash would, and the \
        agent goes on from what is left.",

    about_guided_diff: "As `scripts/diff {chapter}` shows it.",
    supporting_code_section: "## Supporting code\n\n\
        You can trust each file's promise and go on, or open it.",
    about_other_files: "Those that the book links to.",
    line_count: "{count} lines",

    how_to_clone: "Clone the repository:\n\n{commands}\n\n## Without the repository",
    how_to_download: "Download {link} ({megabytes} MB). It is a git repository in one file, with \
        the code that these pages show. In the folder where you saved it, run:\n\n{commands}\n\n\
        Run the book's commands from there. [The front page](index.md) says what you need installed.",
    not_found: "There is no page at this address",
    to_front_page: "Go to the book's front page",
};
