//! A call runs only if the policy, or else the person, agrees.

pub mod answer;
pub mod approval;
pub mod policy;
pub mod rules;
pub mod shell_words;

use std::sync::{Arc, Mutex};

use crate::agent::Agent;
use crate::agent::bus::{Call, Next};
use crate::features::permission::approval::{Approvals, Approver};
use crate::features::permission::policy::{Policy, Verdict};
use crate::flags::Flag;
use crate::os::sync::lock;
use crate::plugin::feature::Feature;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::records::Decision;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::Arguments;

/// Its plugin is in the base of every profile.
pub const FEATURE: Feature = Feature::new().with_flags(FLAGS);

const FLAGS: &[Flag] = &[
    Flag::new("--yolo", "never ask before a tool runs"),
    Flag::new("--plan", "look, but change nothing and run nothing").not_with(&["--yolo"]),
    Flag::new(
        "--allow RULE",
        "do not ask before this TOOL, or before a command that starts\n\
         as in 'bash:PREFIX'; with env:NAME, let commands see that secret",
    )
    .repeatable(),
];

const STALE: &str = "Its files changed while the user was being asked. Read them again.";

pub struct Permissions {
    policy: Policy,
    /// Locked while a question is open, so that agents ask one at a time.
    approvals: Mutex<Approvals>,
}

impl Permissions {
    pub fn new(policy: Policy, approver: Approver) -> Permissions {
        Permissions { policy, approvals: Mutex::new(Approvals::new(approver)) }
    }

    /// Fails if the call has no preview. It could not work anyway, so nobody is asked.
    fn decide(
        &self,
        agent: &Agent,
        tool: &Tool,
        arguments: &Arguments,
    ) -> Result<Decision, String> {
        let workspace = agent.workspace();
        match self.policy.check(workspace, tool, arguments) {
            Verdict::Allow(reason) => Ok(Decision::allow("policy", reason)),
            Verdict::Deny(reason) => Ok(Decision::deny("policy", &reason)),
            Verdict::Ask => {
                let preview = (tool.preview)(workspace, arguments)?;
                let decision = lock(&self.approvals).ask(agent, tool, &preview);
                // A yes is for what was shown, and the person may have saved the file meanwhile.
                if decision.allowed && (tool.preview)(workspace, arguments) != Ok(preview) {
                    return Ok(Decision::deny("policy", STALE));
                }
                Ok(decision)
            }
        }
    }

    /// The middleware around each call.
    fn guard(&self, agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
        let decision = self.decide(agent, &call.tool, &call.arguments)?;
        let event =
            Event::PermissionDecision { call_id: call.id.clone(), decision: decision.clone() };
        agent.record(event)?;
        if !decision.allowed {
            return Err(format!("Denied. {}", decision.reason));
        }
        next(agent)
    }
}

pub fn install(scope: &mut Scope, permissions: Arc<Permissions>) -> Result<(), String> {
    scope.around_call(order::PERMISSION, move |agent, call, next| {
        permissions.guard(agent, call, next)
    })
}
