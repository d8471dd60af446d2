//! The layer that lets a call run only if the policy, or else the person, agrees.

use crate::agent::Agent;
use crate::approval::Decision;
use crate::bus::{Call, Next};
use crate::event::Event;
use crate::output::ToolResult;
use crate::policy::{self, Verdict};
use crate::scope::Scope;
use crate::sync::lock;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_call(30, Box::new(guard))
}

fn guard(agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
    let Call { id, tool, arguments } = call;
    let decision = match policy::judge(&agent.harness.options, &agent.workspace, tool, arguments) {
        Verdict::Allow(reason) => Decision::by("policy", true, reason),
        Verdict::Deny(reason) => Decision::by("policy", false, &reason),
        // A call that has no preview could not work anyway, so nobody is asked.
        Verdict::Ask => {
            let preview = (tool.preview)(&agent.workspace, arguments)?;
            lock(&agent.harness.approvals).ask(agent, tool, &preview)
        }
    };
    agent.record(Event::PermissionDecision { call_id: id.clone(), decision: decision.clone() })?;
    if !decision.allowed {
        return Err(format!("Denied. {}", decision.reason));
    }
    next(agent)
}
