//! The pages of code: a chapter's guided diff, and lists of whole files. `web/listings.js` colours them.

use std::path::Path;
use std::process::Command;

use crate::labels::Labels;
use crate::{Result, course, escape};

/// These undo settings of the user's git that would change a diff's format.
const PLAIN_FORMAT: [&str; 3] = ["--no-color", "--no-ext-diff", "--no-renames"];

/// The files at `paths`, each folded. `prefix` is left out of their names.
pub fn files(root: &Path, prefix: &str, paths: &[String], labels: &Labels) -> Result<String> {
    let mut html = String::new();
    for path in paths {
        let name = path.strip_prefix(prefix).unwrap_or(path);
        let text = course::read(&root.join(path))?;
        let size = labels.line_count.replace("{count}", &text.lines().count().to_string());
        let class = if name.ends_with(".patch") { "changes" } else { "source" };
        html += &details(name, &size, class, &text, false);
    }
    Ok(html)
}

/// What `scripts/diff` prints, with the code of each folded file behind its line.
pub struct GuidedDiff {
    guided: Vec<Part>,
    whole: Vec<Part>,
}

impl GuidedDiff {
    pub fn of(root: &Path, chapter: &str) -> Result<GuidedDiff> {
        let mut script = Command::new(root.join("scripts/diff"));
        let guided = parts_of(&course::output_of(script.arg(chapter).args(PLAIN_FORMAT))?);
        Ok(GuidedDiff { guided, whole: parts_of(&whole_diff(root, chapter)?) })
    }

    pub fn show(&self, labels: &Labels) -> String {
        let mut html = String::new();
        for part in &self.guided {
            match part {
                Part::File { name, hunks } => {
                    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
                    let size = format!("+{} -{}", count('+'), count('-'));
                    html += &details(name, &size, "changes", hunks, true);
                }
                Part::Remark(remark) => html += &show_remark(remark, &self.whole, labels),
            }
        }
        html
    }
}

fn show_remark(remark: &str, whole: &[Part], labels: &Labels) -> String {
    if remark.starts_with("Supporting code") {
        return format!("{}\n\n", labels.supporting_code_section);
    }
    let Some((file, about)) = remark.strip_prefix("folded: ").and_then(|rest| rest.split_once(' '))
    else {
        return format!("<p class=\"whole\">{}</p>\n\n", escape(&banner(remark, labels)));
    };
    let hunks = whole.iter().find_map(|part| match part {
        Part::File { name, hunks } if name == file => Some(hunks.as_str()),
        _ => None,
    });
    details(file, about, "changes", hunks.unwrap_or_default(), false)
}

/// A remark of `scripts/diff`, in the edition's words. One that has no label is shown as it is.
fn banner(remark: &str, labels: &Labels) -> String {
    let remark = remark.trim_matches(['=', ' ']);
    let numbers: Vec<&str> = remark.split(' ').filter(|word| word.parse::<u32>().is_ok()).collect();
    if let [idea, rest, support] = numbers[..]
        && remark.starts_with("Lines added")
    {
        let text = labels.lines_added.replace("{idea}", idea);
        return text.replace("{rest}", rest).replace("{support}", support);
    }
    match remark.strip_prefix("The idea is now whole.") {
        Some("") => labels.idea_is_whole.into(),
        Some(_) => format!("{}{}", labels.idea_is_whole, labels.rest_applies_it),
        None => remark.into(),
    }
}

enum Part {
    File { name: String, hunks: String },
    Remark(String),
}

/// One run of git gives every folded file, where `scripts/diff --all` would take hundreds.
fn whole_diff(root: &Path, chapter: &str) -> Result<String> {
    let nothing = tempfile::tempdir()?;
    let mut earlier = course::chapters(root)?;
    // The prologue stands apart: no chapter is a copy of it.
    earlier.retain(|folder| folder.as_str() < chapter && course::number(folder) != Some(0));
    let old = match earlier.last() {
        Some(previous) => Path::new(previous).join("src"),
        None => nothing.path().into(),
    };
    let mut git = Command::new("git");
    git.current_dir(root).args(["diff", "--no-index", "--no-prefix"]).args(PLAIN_FORMAT);
    let output = git.arg(old).arg(Path::new(chapter).join("src")).output()?;
    // Its exit status is 1 both for a difference and for a failure.
    if output.stdout.is_empty() && !output.status.success() {
        return Err(format!("git diff failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn parts_of(diff: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for line in diff.lines() {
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
    parts
}

/// The highlighter's name for a file's language.
fn language_of(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("rs" | "patch") => "rust",
        Some("py") => "python",
        Some("sh") => "bash",
        Some("toml") => "ini",
        _ => "plaintext",
    }
}

/// All on one line, since a blank line would end the HTML in a Markdown page.
fn details(name: &str, about: &str, class: &str, text: &str, is_open: bool) -> String {
    let language = language_of(name);
    let (name, about, open) = (escape(name), escape(about), if is_open { " open" } else { "" });
    let text = escape(text.trim_end()).replace('\n', "&#10;").replace('\r', "");
    format!(
        "<details class=\"file\" id=\"{name}\"{open}><summary><b>{name}</b> <span>{about}</span></summary>\
         <pre class=\"{class}\" data-language=\"{language}\" tabindex=\"0\">{text}</pre></details>\n\n"
    )
}
