//! A call runs only if the policy, or else the person, agrees.

pub mod answer;
pub mod approval;
pub mod denials;
pub mod harmless;
pub mod outside;
pub mod policy;
pub mod rules;
pub mod saved;
pub mod shell_words;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::agent::Agent;
use crate::agent::bus::Call;
use crate::conversation::front_end::Approver;
use crate::conversation::input;
use crate::features::permission::approval::Approvals;
use crate::features::permission::policy::{Mode, Policy, Verdict};
use crate::features::permission::saved::RuleFile;
use crate::flags::Flag;
use crate::os::sync::lock;
use crate::plugin::feature::Feature;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::plugin::service::Service;
use crate::session::event::Event;
use crate::session::records::Decision;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::tool::Tool;
use crate::tool::schema::Arguments;

/// Its plugin is in the base of every profile.
pub const FEATURE: Feature = Feature::new().with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[
    Flag::new("--yolo", "never ask before a tool runs"),
    Flag::new("--plan", "look, but change nothing and run nothing").not_with(&["--yolo"]),
    Flag::new(
        "--allow RULE",
        "do not ask before this TOOL, a command that starts as in\n\
         'bash:PREFIX', or exactly 'bash=LINE'; with env:NAME, let\n\
         commands see that secret",
    )
    .repeatable(),
    Flag::new(
        "--deny RULE",
        "refuse this TOOL, a command that has 'bash:PREFIX', or the\n\
         files of 'path:GLOB', whatever else allows them",
    )
    .repeatable(),
];

const KEYS: &[Key] = &[
    Key::new("allow", Kind::List),
    Key::new("deny", Kind::List).needing_no_trust(),
    Key::new("yolo", Kind::Switch).restricting_if(|value| value == false),
    Key::new("plan", Kind::Switch).restricting_if(|value| value == true).rival_of("yolo"),
];

const STALE: &str = "Its files changed while the user was being asked. Read them again.";

pub struct Permissions {
    policy: Policy,
    /// Locked while a question is open, so that agents ask one at a time.
    approvals: Mutex<Approvals>,
    saved: RuleFile,
}

impl Permissions {
    pub fn new(policy: Policy, approver: Approver, rule_file: Option<PathBuf>) -> Permissions {
        let approvals = Mutex::new(Approvals::new(approver));
        Permissions { policy, approvals, saved: RuleFile::new(rule_file) }
    }

    pub fn confirm(&self, agent: &Agent, question: &str) -> Option<bool> {
        lock(&self.approvals).confirm(question, agent.cancel())
    }

    /// Fails if the call has no preview. It could not work anyway, so nobody is asked.
    fn decide(
        &self,
        agent: &Agent,
        tool: &Tool,
        arguments: &Arguments,
    ) -> Result<Decision, String> {
        let workspace = agent.workspace();
        let mut policy = self.policy.clone();
        policy.rules.extend(lock(&self.saved.rules).clone());
        let is_plan = agent.config().is_plan;
        if is_plan && approval::may_offer_to_leave_plan(agent) {
            policy.mode = Mode::PlanOrAsk;
        } else if is_plan {
            policy.mode = Mode::Plan;
        }
        match policy.check(workspace, tool, arguments) {
            Verdict::Allow(reason) => Ok(Decision::allow("policy", reason)),
            Verdict::Deny(reason) => Ok(Decision::deny("policy", &reason)),
            Verdict::AskEachTime(question) => {
                Ok(lock(&self.approvals).ask_each_time(agent, &tool.spec.name, &question))
            }
            Verdict::Ask => {
                let preview = (tool.preview)(workspace, arguments)?;
                let mut approvals = lock(&self.approvals);
                let decision = if is_plan {
                    approvals.ask_to_leave_plan(agent, tool, &preview)
                } else {
                    approvals.ask(agent, tool, &preview, &self.saved)
                };
                // A yes is for what was shown, and the person may have saved the file meanwhile.
                if decision.allowed && (tool.preview)(workspace, arguments) != Ok(preview) {
                    return Ok(Decision::deny("policy", STALE));
                }
                Ok(decision)
            }
        }
    }

    /// For a call that is the person's own. If they typed it, that is their yes, and only a refusal counts.
    pub fn check_own_call(
        &self,
        agent: &Agent,
        tool: &Tool,
        arguments: &Arguments,
    ) -> Result<(), String> {
        if agent.config().is_plan {
            return Err("this is plan mode, in which nothing runs".into());
        }
        if let Verdict::Deny(_) = self.policy.check(agent.workspace(), tool, arguments) {
            return Err("one of your `deny` rules covers it".into());
        }
        if input::is_terminal() {
            return Ok(());
        }
        // A piped line may be a stranger's text, so it needs what the model's call would.
        if self.decide(agent, tool, arguments)?.allowed {
            return Ok(());
        }
        Err("it was not typed at a terminal, so it needs a yes, or --allow".into())
    }

    /// The gate before each call.
    fn guard(&self, agent: &mut Agent, call: &Call) -> Result<(), String> {
        let decision = self.decide(agent, &call.tool, &call.arguments)?;
        let event =
            Event::PermissionDecision { call_id: call.id.clone(), decision: decision.clone() };
        agent.record(event)?;
        if !decision.allowed {
            return Err(format!("Denied. {}", decision.reason));
        }
        // If the call reads outside the workspace, the person has just agreed to that.
        if let Some(place) = outside::place_to_read(agent.workspace(), &call.tool, &call.arguments)
        {
            agent.workspace_mut().open_for_reading(&[place]);
        }
        Ok(())
    }
}

impl Service for Permissions {
    const NAME: &'static str = "permissions";
}

pub fn install(scope: &mut Scope, permissions: Arc<Permissions>) -> Result<(), String> {
    scope.provide(Arc::clone(&permissions))?;
    scope.gate_calls(order::PERMISSION, move |agent, call| permissions.guard(agent, call))
}
