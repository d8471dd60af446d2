//! A team: named agents that last, work at the same time, and write to the lead.
//! This plugin takes the place of `subagent`, whose `spawn_agent` it extends.

pub mod backup;
pub mod branch;
pub mod git_merge;
pub mod member;
pub mod worktree;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::{Next, TurnResult};
use crate::conversation::tell;
use crate::features::subagent::{self, roles};
use crate::features::team::branch::Branch;
use crate::features::team::member::{Member, State};
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::text;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{self, Tool};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("team", install).replacing("subagent")])
}

const MAX_AT_WORK: usize = 4;
const MAX_MEMBERS: usize = 32;
const NAME: &str = "Makes it a lasting member that works while you do. A named editor gets \
    its own git worktree.";

/// Only the lead has these tools, so nothing else changes the list while it looks.
#[derive(Default)]
struct Team(Mutex<BTreeMap<String, Arc<Member>>>);

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let team = Arc::new(Team::default());
    let running = Arc::clone(&team);
    scope.on_unload("member threads", move || running.stop_all());
    let tool = |name, description, schema, method| {
        Tool::with_agent(name, description, schema, Access::Looks, tool::method(&team, method))
    };
    let schema = with_name().required("message", Schema::text("What to tell it"));
    scope.add_tool(tool("send_message", "Writes to a member.", schema, Team::send))?;
    let list =
        tool("list_agents", "Lists the members and their states.", Schema::object(), Team::list);
    scope.add_tool(Tool { polls: true, ..list })?;
    let receive =
        tool("receive", "Waits for a report from a member.", Schema::object(), Team::receive);
    scope.add_tool(Tool { polls: true, ..receive })?;
    let merge = tool(
        "merge_agent",
        "Merges a member's branch into yours, which commits.",
        with_name(),
        Team::merge,
    );
    let shared = Arc::clone(&team);
    let merge = merge.previewed_by(move |workspace, arguments| {
        let diff = shared.finished_work(workspace, arguments)?.worktree.diff()?;
        Ok(format!("{diff}\n{}", branch::COMMITS))
    });
    scope.add_tool(Tool { access: Access::Changes, ..merge })?;
    let schema = subagent::schema().optional("name", Schema::text(NAME));
    scope.add_tool(tool(subagent::TOOL_NAME, subagent::DESCRIPTION, schema, Team::spawn))?;

    let shared = Arc::clone(&team);
    scope.around_turn(order::TEAM, move |agent, next| shared.stop_on_cancel(agent, next))?;
    scope.on_open(order::MEMBERS, report_kept)?;
    scope.on_close(order::MEMBERS, move |_| {
        team.stop_all();
        lock(&team.0).clear();
        Ok(())
    })
}

fn with_name() -> Schema {
    Schema::object().required("name", Schema::text("The member"))
}

impl Team {
    fn spawn(&self, lead: &mut Agent, arguments: &Arguments) -> ToolResult {
        let name = arguments.text("name");
        if name.is_empty() {
            return subagent::spawn(lead, arguments);
        }
        check_name(name)?;
        self.check_can_join(name)?;
        let mut role = roles::named(arguments.text("role"))?;
        let writes = role.tools.contains(&"write");
        if writes && (lead.config().is_plan || lead.workspace().is_dry()) {
            return Err("A named editor needs a worktree, and this run changes nothing.".into());
        }
        role.prompt += &format!(" Your name is {name}.");
        role.name = name.into();
        let task = arguments.text("task");
        subagent::check_task(task)?;
        let branch = if writes { Some(self.branch_of(lead.workspace(), name)?) } else { None };
        let mut folder = None;
        if let Some(branch) = &branch {
            folder = Some(branch.create()?);
            role.prompt += branch::BRIEFING;
        }
        let mut agent = subagent::child_of(lead, role, task)?;
        let mut text =
            format!("Started `{name}`. Its report will reach you; receive waits for it.");
        if let Some(folder) = folder {
            let place = lead.workspace().relative(&folder).display();
            text += &format!("\nIt works in `{place}`, from HEAD.");
            text += "\nUncommitted changes, ignored files and submodules stay behind.";
            agent.workspace_mut().move_to(folder);
        }
        let member = Member::start(agent, branch, lead.inbox().clone());
        lock(&self.0).insert(name.into(), member);
        Ok(text.into())
    }

    fn send(&self, _: &mut Agent, arguments: &Arguments) -> ToolResult {
        let name = arguments.text("name");
        let Some(member) = lock(&self.0).get(name).cloned() else {
            return Err(format!("There is no member `{name}`. See list_agents."));
        };
        subagent::check_task(arguments.text("message"))?;
        if member.state() == State::Idle {
            self.check_can_work()?;
        }
        member.send(arguments.text("message"))?;
        Ok(format!("Sent to `{name}`.").into())
    }

    fn receive(&self, lead: &mut Agent, _: &Arguments) -> ToolResult {
        while !lead.cancel().is_cancelled() {
            // In this order: a member posts its report before it stops counting as at work.
            let at_work = self.at_work();
            let has_mail = lead.inbox().wants_answer();
            // One report, since a result is bounded. The rest comes with the next step.
            if let Some(report) = lead.inbox().take_from(&Source::Team) {
                return Ok(report.into());
            } else if at_work == 0 {
                return Ok("No report, and nobody is at work.".to_string().into());
            } else if has_mail {
                return Ok("No report yet, but another message has come.".to_string().into());
            }
            lead.cancel().sleep(Cancel::TICK);
        }
        Err("Cancelled.".into())
    }

    fn list(&self, _: &mut Agent, _: &Arguments) -> ToolResult {
        let rows: Vec<String> = self.members().iter().map(|member| member.describe()).collect();
        if rows.is_empty() {
            return Ok("The team has no members.".to_string().into());
        }
        Ok(rows.join("\n").into())
    }

    fn merge(&self, lead: &mut Agent, arguments: &Arguments) -> ToolResult {
        if lead.workspace().is_dry() {
            return Err("Not merged: this is a dry run.".into());
        }
        let branch = self.finished_work(lead.workspace(), arguments)?;
        let mut text = branch.merge()?;
        let is_in_use = self.state_of(arguments.text("name")) == Some(State::Idle);
        let left = if is_in_use { branch.worktree.check_all_committed() } else { branch.tidy() };
        if let Err(kept) = left {
            text += &format!("\nNote: {kept}");
        }
        Ok(text.into())
    }

    /// The member may be gone, even with an earlier process, and its work still be there.
    fn finished_work(
        &self,
        workspace: &Workspace,
        arguments: &Arguments,
    ) -> Result<Arc<Branch>, String> {
        let name = arguments.text("name");
        check_name(name)?;
        if self.state_of(name) == Some(State::Working) {
            return Err(format!("`{name}` is still at work. Wait for it with receive."));
        }
        let branch = self.branch_of(workspace, name)?;
        branch.worktree.commit_all()?;
        Ok(branch)
    }

    fn branch_of(&self, workspace: &Workspace, name: &str) -> Result<Arc<Branch>, String> {
        if let Some(member) = lock(&self.0).get(name)
            && let Some(branch) = &member.branch
        {
            return Ok(Arc::clone(branch));
        }
        Ok(Arc::new(Branch::claim(workspace.root(), name)?))
    }

    fn check_can_join(&self, name: &str) -> Result<(), String> {
        match self.state_of(name) {
            Some(State::Working | State::Idle) => {
                Err(format!("`{name}` is a member already. Use send_message."))
            }
            None if self.members().len() >= MAX_MEMBERS => {
                Err(format!("The team has {MAX_MEMBERS} members. Give the task to one of them."))
            }
            _ => self.check_can_work(),
        }
    }

    fn check_can_work(&self) -> Result<(), String> {
        if self.at_work() < MAX_AT_WORK {
            return Ok(());
        }
        Err(format!("{MAX_AT_WORK} members are at work, which is the most. Wait with receive."))
    }

    fn members(&self) -> Vec<Arc<Member>> {
        lock(&self.0).values().cloned().collect()
    }

    fn state_of(&self, name: &str) -> Option<State> {
        lock(&self.0).get(name).map(|member| member.state())
    }

    fn at_work(&self) -> usize {
        self.members().iter().filter(|member| member.state() == State::Working).count()
    }

    /// The middleware around each turn. Ctrl-C stops the whole team.
    fn stop_on_cancel(&self, agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
        let outcome = next(agent);
        if agent.is_lead() && agent.cancel().is_cancelled() {
            self.stop_all();
            agent.claim_inbox()?;
        }
        outcome
    }

    fn stop_all(&self) {
        for member in self.members() {
            member.cancel.cancel();
        }
        for member in self.members() {
            member.join();
        }
    }
}

/// A resume brings back no member, but their work is still there.
fn report_kept(lead: &mut Agent) -> Result<(), Error> {
    if lead.events().iter().any(|event| matches!(event, Event::SubagentStart { .. })) {
        for kept in branch::kept(lead.workspace().root()) {
            tell::warn(&kept);
            let text = format!("This session's members have stopped.\nNote: {kept}");
            lead.record(Event::message(Source::Team, &text))?;
        }
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), String> {
    if !text::is_plain_name(name, 40) || name == "lead" {
        return Err("A name is 1 to 40 letters, digits, `-` or `_`, and not `lead`.".into());
    }
    Ok(())
}
