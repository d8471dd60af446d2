//! A team: named agents that last, work at the same time, and write to the lead.
//! This plugin takes the place of `subagent`, whose `spawn_agent` it extends.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::member::{Member, State};
use crate::output::ToolResult;
use crate::role::Role;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::subagent;
use crate::sync::lock;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::worktree::Worktree;

const MAX_AT_WORK: usize = 4;
const MAX_MEMBERS: usize = 32;
const NAME: &str = "Makes it a lasting member that works while you do. A named editor gets \
    its own git worktree.";

/// Only the lead has these tools, so nothing else changes the list while it looks.
#[derive(Default)]
struct Team(Mutex<BTreeMap<String, Arc<Member>>>);

type Method = fn(&Team, &mut Agent, &Arguments) -> ToolResult;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let team = Arc::new(Team::default());
    let running = Arc::clone(&team);
    scope.effect("member threads", move || running.stop_all());
    let tool = |name: &str, description: &str, parameters: Schema, method: Method| {
        let team = Arc::clone(&team);
        let run = move |lead: &mut Agent, arguments: &Arguments| method(&team, lead, arguments);
        Tool::with_agent(name, description, parameters, Access::Looks, run)
    };
    let named = || Schema::object().required("name", Schema::text("The member"));
    let message = named().required("message", Schema::text("What to tell it"));
    scope.tool(tool("send_message", "Writes to a member.", message, Team::send))?;
    let list =
        tool("list_agents", "Lists the members and their states.", Schema::object(), Team::list);
    scope.tool(Tool { polls: true, ..list })?;
    let receive = tool("receive", "Waits for news from a member.", Schema::object(), Team::receive);
    scope.tool(Tool { polls: true, ..receive })?;
    let merge = tool("merge_agent", "Merges a member's branch into yours.", named(), Team::merge);
    let shared = Arc::clone(&team);
    let preview = move |workspace: &Workspace, arguments: &Arguments| {
        shared.finished_work(workspace, arguments)?.diff()
    };
    scope.tool(Tool { access: Access::Changes, ..merge }.previewed_by(preview))?;
    let parameters = subagent::parameters().optional("name", Schema::text(NAME));
    scope.tool(tool("spawn_agent", subagent::DESCRIPTION, parameters, Team::spawn))?;

    let shared = Arc::clone(&team);
    scope.around_turn(
        20,
        Box::new(move |agent, _, next| {
            let outcome = next(agent);
            if agent.is_lead() && agent.cancel.is_cancelled() {
                shared.stop_all();
                agent.claim_inbox()?;
            }
            outcome
        }),
    )?;
    scope.on_close(
        40,
        Box::new(move |_| {
            team.stop_all();
            Ok(())
        }),
    )
}

impl Team {
    fn spawn(&self, lead: &mut Agent, arguments: &Arguments) -> ToolResult {
        let Some(name) = arguments.optional_text("name").filter(|name| !name.is_empty()) else {
            return subagent::spawn(lead, arguments);
        };
        let worktree = Worktree::named(&lead.workspace.root, name)?;
        if self.find(name).is_ok_and(|member| member.state() != State::Stopped) {
            return Err(format!("`{name}` is a member already. Use send_message."));
        }
        if self.find(name).is_err() && self.members().len() >= MAX_MEMBERS {
            return Err(format!(
                "The team has {MAX_MEMBERS} members. Give the task to one of them."
            ));
        }
        self.check_room()?;
        let mut role = Role::named(arguments.text("role"));
        let writes = role.tools.contains(&"write");
        if writes && (lead.harness.options.plan || lead.harness.options.dry_run) {
            return Err("A named editor needs a worktree, and this run changes nothing.".into());
        }
        role.prompt += &format!(" Your name is {name}.");
        role.name = name.into();
        subagent::check_task(arguments.text("task"))?;
        let folder = writes.then(|| worktree.create()).transpose()?;
        let mut agent = subagent::child_of(lead, role, arguments.text("task"))?;
        let mut text = format!("Started `{name}`. Its news will reach you; receive waits for it.");
        if let Some(folder) = folder {
            let place = lead.workspace.relative(&folder).display().to_string();
            text +=
                &format!("\nIt works in `{place}`, from HEAD: uncommitted changes stay behind.");
            agent.workspace.root = folder;
        }
        let member = Member::start(agent, writes.then_some(worktree), lead.inbox.clone());
        lock(&self.0).insert(name.into(), member);
        Ok(text.into())
    }

    fn send(&self, _: &mut Agent, arguments: &Arguments) -> ToolResult {
        let member = self.find(arguments.text("name"))?;
        subagent::check_task(arguments.text("message"))?;
        if member.state() == State::Idle {
            self.check_room()?;
        }
        member.send(arguments.text("message"))?;
        Ok(format!("Sent to `{}`.", member.name).into())
    }

    fn receive(&self, lead: &mut Agent, _: &Arguments) -> ToolResult {
        while !lead.cancel.is_cancelled() {
            // In this order: a member posts its news before it stops counting as at work.
            let (at_work, has_mail) = (self.at_work(), lead.inbox.wants_answer());
            // One piece, since a result is bounded. The rest comes with the next step.
            if let Some(news) = lead.inbox.take_from("team") {
                return Ok(news.into());
            } else if at_work == 0 {
                return Ok("No news, and nobody is at work.".to_string().into());
            } else if has_mail {
                return Ok("No news yet, but another message has come.".to_string().into());
            }
            lead.cancel.sleep(Cancel::TICK);
        }
        Err("Cancelled.".into())
    }

    fn list(&self, _: &mut Agent, _: &Arguments) -> ToolResult {
        let rows: Vec<String> = self.members().iter().map(|member| member.describe()).collect();
        Ok(if rows.is_empty() { "The team has no members.".into() } else { rows.join("\n") }.into())
    }

    fn merge(&self, lead: &mut Agent, arguments: &Arguments) -> ToolResult {
        if lead.harness.options.dry_run {
            return Err("Not merged: this is a dry run.".into());
        }
        let worktree = self.finished_work(&lead.workspace, arguments)?;
        let text = worktree.merge()?;
        if !self.find(arguments.text("name")).is_ok_and(|member| member.state() == State::Idle) {
            worktree.tidy();
        }
        Ok(text.into())
    }

    /// The member may be gone, even with an earlier process, and its work still be there.
    fn finished_work(
        &self,
        workspace: &Workspace,
        arguments: &Arguments,
    ) -> Result<Worktree, String> {
        let name = arguments.text("name");
        if self.find(name).is_ok_and(|member| member.state() == State::Working) {
            return Err(format!("`{name}` is still at work. Wait for it with receive."));
        }
        let worktree = Worktree::named(&workspace.root, name)?;
        worktree.commit()?;
        Ok(worktree)
    }

    fn members(&self) -> Vec<Arc<Member>> {
        lock(&self.0).values().cloned().collect()
    }

    fn find(&self, name: &str) -> Result<Arc<Member>, String> {
        let found = lock(&self.0).get(name).cloned();
        found.ok_or(format!("There is no member `{name}`. See list_agents."))
    }

    fn at_work(&self) -> usize {
        self.members().iter().filter(|member| member.state() == State::Working).count()
    }

    fn check_room(&self) -> Result<(), String> {
        if self.at_work() < MAX_AT_WORK {
            return Ok(());
        }
        Err(format!("{MAX_AT_WORK} members are at work, which is the most. Wait with receive."))
    }

    fn stop_all(&self) {
        self.members().iter().for_each(|member| member.cancel.cancel());
        self.members().iter().for_each(|member| member.join());
    }
}
