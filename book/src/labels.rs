//! Every word that the book adds to the repository's pages. The stepper's are in
//! `web/stepper`. A name in braces is filled in where the label is used.
//!
//! A label that another follows in the same paragraph ends in a space, if its language wants one.

mod chinese;
mod english;

pub use chinese::CHINESE;
pub use english::ENGLISH;

pub struct Labels {
    pub description: &'static str,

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
    pub untranslated: &'static str,

    pub stepper_section: &'static str,
    pub stepper_key: &'static str,
    pub front_caption: &'static str,
    pub front_caption_crash: &'static str,

    pub code_page_title: &'static str,
    pub about_guided_diff: &'static str,
    pub lines_added: &'static str,
    pub idea_is_whole: &'static str,
    pub rest_applies_it: &'static str,
    pub supporting_code_section: &'static str,
    pub about_other_files: &'static str,
    pub line_count: &'static str,

    pub how_to_clone: &'static str,
    pub how_to_download: &'static str,
}
