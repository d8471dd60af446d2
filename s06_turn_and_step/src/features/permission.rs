//! A call runs only if the policy, or else the person, agrees.

pub mod answer;
pub mod approval;
pub mod policy;
pub mod rules;
pub mod shell_words;

use crate::features::permission::approval::{Approvals, Approver};
use crate::features::permission::policy::{Policy, Verdict};
use crate::session::records::Decision;
use crate::tool::Tool;
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;

const STALE: &str = "Its files changed while the user was being asked. Read them again.";

pub struct Permissions {
    policy: Policy,
    approvals: Approvals,
}

impl Permissions {
    pub fn new(policy: Policy, approver: Approver) -> Permissions {
        Permissions { policy, approvals: Approvals::new(approver) }
    }

    /// Fails if the call has no preview. It could not work anyway, so nobody is asked.
    pub fn decide(
        &mut self,
        workspace: &Workspace,
        tool: &Tool,
        arguments: &Arguments,
    ) -> Result<Decision, String> {
        match self.policy.check(workspace, tool, arguments) {
            Verdict::Allow(reason) => Ok(Decision::allow("policy", reason)),
            Verdict::Deny(reason) => Ok(Decision::deny("policy", &reason)),
            Verdict::Ask => {
                let preview = (tool.preview)(workspace, arguments)?;
                let decision = self.approvals.ask(tool, &preview, workspace.cancel());
                // A yes is for what was shown, and the person may have saved the file meanwhile.
                if decision.allowed && (tool.preview)(workspace, arguments) != Ok(preview) {
                    return Ok(Decision::deny("policy", STALE));
                }
                Ok(decision)
            }
        }
    }
}
