//! Decides whether a call may run, from what the tool does and what the person allowed.

use crate::features::permission::denials::Denial;
use crate::features::permission::{harmless, outside, shell_words};
use crate::tool::Tool;
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::seams::Isolation;

pub const IN_PLAN_MODE: &str = "This is plan mode. Describe your plan instead.";

#[derive(Clone)]
pub struct Policy {
    pub mode: Mode,
    pub rules: Vec<Rule>,
    pub denials: Vec<Denial>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Ask,
    Yolo,
    Plan,
    /// Plan mode, with a person at hand who may end it.
    PlanOrAsk,
}

/// What one `--allow` says: `write`, `bash:cargo test` or `env:NAME`.
#[derive(Clone, PartialEq)]
pub enum Rule {
    Tool(String),
    Prefix(Vec<String>),
    /// `bash=LINE`: this line of shell, and no other.
    Line(String),
    Variable(String),
}

/// A verdict other than `Ask` gives its reason.
pub enum Verdict {
    Allow(&'static str),
    Ask,
    /// The call crosses a boundary, so no rule and no "always" answers for the person. This is what they are shown.
    AskEachTime(String),
    Deny(String),
}

impl Policy {
    /// The denials come first, so that no flag gets past them.
    pub fn check(&self, workspace: &Workspace, tool: &Tool, arguments: &Arguments) -> Verdict {
        if let Some(denial) =
            self.denials.iter().find(|denial| denial.covers(workspace, tool, arguments))
        {
            return Verdict::Deny(denial.reason());
        }
        if self.mode != Mode::Yolo
            && let Some(place) = outside::place_to_read(workspace, tool, arguments)
        {
            return Verdict::AskEachTime(outside::question_to_read(&place));
        }
        if tool.access != Access::Runs
            && tool.access != Access::External
            && let Some(path) = arguments.optional_text("path")
            && let Err(reason) = workspace.locate(path, tool.access)
        {
            return Verdict::Deny(reason);
        }
        if tool.access == Access::Looks {
            return Verdict::Allow("it only looks");
        }
        match self.mode {
            Mode::Plan => {
                return Verdict::Deny(IN_PLAN_MODE.into());
            }
            Mode::PlanOrAsk => return Verdict::Ask,
            Mode::Ask | Mode::Yolo => {}
        }
        if let Some(question) = outside::question_to_leave_sandbox(workspace, tool, arguments) {
            return Verdict::AskEachTime(question);
        }
        if self.mode == Mode::Yolo {
            return Verdict::Allow("--yolo");
        }
        match (tool.access, workspace.isolation()) {
            (Access::Runs, Some(Isolation::Sandbox)) => return Verdict::Allow("--sandbox"),
            (Access::Runs, Some(Isolation::DryRun)) => return Verdict::Allow("--dry-run"),
            (Access::Changes, _) if workspace.is_dry() => return Verdict::Allow("--dry-run"),
            _ => {}
        }
        let command = tool.command.as_deref().unwrap_or(arguments.text("command"));
        let is_allowed_command = tool.access == Access::Runs && self.allows_line(command);
        let is_allowed_server = tool.access == Access::External
            && server_of(&tool.spec.name).is_some_and(|server| self.allows_tool(server));
        if self.allows_tool(&tool.spec.name) || is_allowed_command || is_allowed_server {
            return Verdict::Allow("--allow");
        }
        if tool.access == Access::Runs
            && tool.command.is_none()
            && self.is_harmless(workspace, command)
        {
            return Verdict::Allow("harmless programs");
        }
        Verdict::Ask
    }

    /// Whether each command in `line` is harmless, or else allowed by a rule.
    fn is_harmless(&self, workspace: &Workspace, line: &str) -> bool {
        let Some(mut commands) = shell_words::commands(line) else { return false };
        let count = commands.len();
        commands.retain(|words| !self.rules.iter().any(|rule| rule.covers(words)));
        // An allowed command may change the folder or make a link, after we have checked a path.
        let may_name_files =
            commands.len() == count && !self.denials.iter().any(Denial::is_of_read);
        commands.iter().all(|words| harmless::is_harmless(workspace, words, may_name_files))
    }

    /// The names that `--allow env:NAME` has given.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for rule in &self.rules {
            if let Rule::Variable(name) = rule {
                names.push(name.as_str());
            }
        }
        names
    }

    pub fn allows_tool(&self, name: &str) -> bool {
        self.rules.contains(&Rule::Tool(name.into()))
    }

    /// Whether every command in `line` starts with the words of some rule.
    fn allows_line(&self, line: &str) -> bool {
        // What may run in `bash` may run in any tool.
        if self.allows_tool("bash") || self.rules.contains(&Rule::Line(line.into())) {
            return true;
        }
        let Some(commands) = shell_words::commands(line) else { return false };
        commands.iter().all(|words| self.rules.iter().any(|rule| rule.covers(words)))
    }
}

/// `mcp__git`, for the tool `mcp__git__log`.
pub fn server_of(tool: &str) -> Option<&str> {
    let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
    Some(&tool[.."mcp__".len() + server.len()])
}

impl Rule {
    fn covers(&self, words: &[String]) -> bool {
        matches!(self, Rule::Prefix(prefix) if words.starts_with(prefix))
    }
}
