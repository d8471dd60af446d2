//! What the book adds to a page of the repository: tabs below its title, and a stepper.

use crate::labels::Labels;
use crate::page::{self, UNSEARCHED_END, UNSEARCHED_START};
use crate::{download, escape};

/// Links a chapter's three pages to one another, and to the code.
pub fn with_tabs(text: &str, current: &str, labels: &Labels) -> String {
    let code = format!("../{}", download::PAGE);
    let tabs = [
        (labels.chapter, "index.md"),
        (labels.guided_diff, "diff.md"),
        (labels.sources, "sources.md"),
        (labels.get_the_code, &code),
    ];
    with_links_below_title(text, &tabs, current)
}

pub fn with_links_below_title(text: &str, links: &[(&str, &str)], current: &str) -> String {
    let mut html = String::new();
    for (label, file) in links {
        let mark = if *file == current { " aria-current=\"page\"" } else { "" };
        html += &format!("<a href=\"{}\"{mark}>{label}</a>", file.replace(".md", ".html"));
    }
    below_title(
        text,
        &format!("<nav class=\"tabs\">{UNSEARCHED_START}{html}{UNSEARCHED_END}</nav>"),
    )
}

pub fn with_notice(text: &str, notice: &str) -> String {
    below_title(
        text,
        &format!("<p class=\"notice\">{UNSEARCHED_START}{notice}{UNSEARCHED_END}</p>"),
    )
}

fn below_title(text: &str, html: &str) -> String {
    let (title, rest) = text.split_once('\n').unwrap_or((text, ""));
    format!("{title}\n\n{html}\n\n{rest}")
}

/// Puts a stepper just after the section that first says how to run the demo.
pub fn add_stepper(text: &mut String, stepper: &str, labels: &Labels) {
    let blocks = page::blocks(text);
    let run = blocks.iter().position(|block| text[block.clone()].contains("-- --demo"));
    let mut later = blocks.iter().skip(run.unwrap_or(0));
    let next_section = later.find(|block| text[block.start..].starts_with("## "));
    let section = format!("\n{}{}\n\n{stepper}\n\n", labels.stepper_section, labels.stepper_key);
    text.insert_str(next_section.map_or(text.len(), |block| block.start), &section);
}

/// A chapter's stepper, as the front page plays it.
pub struct Player {
    pub folder: String,
    pub title: String,
    pub stepper: String,
    pub shows_a_crash: bool,
}

/// Puts the player after the page's opening paragraph.
pub fn add_player(text: &mut String, player: &Player, labels: &Labels) {
    let link = format!("<a href=\"{}/index.html\">{}</a>", player.folder, escape(&player.title));
    let mut caption = vec![labels.front_caption.replace("{chapter}", &link)];
    if player.shows_a_crash {
        caption.push(labels.front_caption_crash.into());
    }
    caption.push(labels.stepper_key.into());
    let figure = format!(
        "\n\n<figure class=\"autoplay\"><figcaption>{}</figcaption>{}</figure>\n\n",
        caption.concat(),
        player.stepper
    );
    let mut blocks = page::blocks(text).into_iter();
    let opening = blocks.find(|block| !text[block.clone()].starts_with(['#', '!', '[', '<', '>']));
    text.insert_str(opening.map_or(text.len(), |block| block.end), &figure);
}
