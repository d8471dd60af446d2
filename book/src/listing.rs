//! The pages of code: a chapter's guided diff, and lists of whole files. `web/pages.js` colours them.

use std::path::Path;
use std::process::Command;

use crate::{Result, course, escape};

/// The files at `paths`, each folded. `prefix` is left out of their names.
pub fn files(root: &Path, prefix: &str, paths: &[String]) -> Result<String> {
    let mut html = String::new();
    for path in paths {
        let name = path.strip_prefix(prefix).unwrap_or(path);
        let text = course::read(&root.join(path))?;
        let size = format!("{} lines", text.lines().count());
        html += &details(name, &size, "source", &text, false);
    }
    Ok(html)
}

/// What `scripts/diff` prints, with the code of each folded file behind its line.
pub fn guided_diff(root: &Path, chapter: &str) -> Result<String> {
    let (guided, whole) = (diff(root, chapter, &[])?, diff(root, chapter, &["--all"])?);
    let mut html = String::new();
    for part in &guided {
        match part {
            Part::File { name, hunks } => {
                let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
                let size = format!("+{} -{}", count('+'), count('-'));
                html += &details(name, &size, "changes", hunks, true);
            }
            Part::Remark(remark) => html += &show_remark(remark, &whole),
        }
    }
    Ok(html)
}

fn show_remark(remark: &str, whole: &[Part]) -> String {
    if remark.starts_with("Supporting code") {
        return "## Supporting code\n\nYou can trust each file's promise and go on, or open it.\n\n"
            .into();
    }
    let Some((file, about)) = remark.strip_prefix("folded: ").and_then(|rest| rest.split_once(' '))
    else {
        return format!("<p class=\"whole\">{}</p>\n\n", escape(remark.trim_matches(['=', ' '])));
    };
    let hunks = whole.iter().find_map(|part| match part {
        Part::File { name, hunks } if name == file => Some(hunks.as_str()),
        _ => None,
    });
    details(file, about, "changes", hunks.unwrap_or_default(), false)
}

enum Part {
    File { name: String, hunks: String },
    Remark(String),
}

fn diff(root: &Path, chapter: &str, options: &[&str]) -> Result<Vec<Part>> {
    let mut command = Command::new(root.join("scripts/diff"));
    // These undo settings of the user's git that would change the format.
    command.args([chapter, "--no-color", "--no-ext-diff", "--no-renames"]).args(options);
    let mut parts = Vec::new();
    for line in course::output_of(&mut command)?.lines() {
        if let Some(remark) = line.strip_prefix("# ") {
            parts.push(Part::Remark(remark.into()));
        } else if let Some(paths) = line.strip_prefix("diff --git ") {
            let path = paths.rsplit(' ').next().unwrap_or(paths);
            let name = path.split_once('/').map_or(path, |(_chapter, name)| name);
            parts.push(Part::File { name: name.into(), hunks: String::new() });
        } else if let Some(Part::File { hunks, .. }) = parts.last_mut()
            && (line.starts_with("@@") || !hunks.is_empty())
        {
            *hunks += &format!("{line}\n");
        }
    }
    Ok(parts)
}

/// All on one line, since a blank line would end the HTML in a Markdown page.
fn details(name: &str, about: &str, class: &str, text: &str, is_open: bool) -> String {
    let language = if name.ends_with(".rs") { "rust" } else { "plain" };
    let (name, about, open) = (escape(name), escape(about), if is_open { " open" } else { "" });
    let text = escape(text.trim_end()).replace('\n', "&#10;").replace('\r', "");
    format!(
        "<details class=\"file\" id=\"{name}\"{open}><summary><b>{name}</b> <span>{about}</span></summary>\
         <pre class=\"{class} {language}\" tabindex=\"0\">{text}</pre></details>\n\n"
    )
}
