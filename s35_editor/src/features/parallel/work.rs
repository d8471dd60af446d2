//! The part of a call that runs on another thread. It owns all that it needs, so it shares nothing
//! with the agent, and cannot write to the agent's log.

use crate::agent::Agent;
use crate::agent::executor::{Admission, Done};
use crate::features::parallel::batch;
use crate::features::subagent::{self, roles};
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::records::Seen;
use crate::tool::WorkspaceHandler;
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;

pub enum Work {
    /// A tool, on a copy of the workspace.
    Look(WorkspaceHandler, Box<Workspace>, Arguments),
    /// A child, whose task is in its inbox.
    Explore(Box<Agent>),
    /// The call will not run, for this reason.
    Refused(String),
}

/// The outcome, and what the agent has to learn from it.
pub struct Finished {
    done: Done,
    seen: Option<Seen>,
    child_end: Option<Event>,
}

impl Work {
    /// On the agent's thread, so children get their logs' numbers in the order of their calls.
    pub fn prepare(agent: &mut Agent, admission: &Admission) -> Work {
        let call = match admission {
            Ok(call) => call,
            Err(why) => return Work::Refused(why.clone()),
        };
        match batch::looking_handler(&call.tool) {
            Some(handler) => {
                let workspace = Box::new(agent.workspace().clone());
                Work::Look(handler, workspace, Arguments(call.arguments.0.clone()))
            }
            None => explorer(agent, call.arguments.text("task")).unwrap_or_else(Work::Refused),
        }
    }

    pub fn run(self) -> Finished {
        let mut seen = None;
        let mut child_end = None;
        let done = Done::timed(|| match self {
            Work::Look(handler, mut workspace, arguments) => {
                let result = handler(&mut workspace, &arguments);
                seen = workspace.take_newly_seen();
                result
            }
            Work::Explore(mut child) => {
                let outcome = child.run_turn();
                child_end = Some(subagent::end_event(&child, &outcome));
                Ok(subagent::conclusion(&child, outcome)?.into())
            }
            Work::Refused(why) => Err(why),
        });
        Finished { done, seen, child_end }
    }
}

fn explorer(parent: &mut Agent, task: &str) -> Result<Work, String> {
    subagent::check_task(task)?;
    let child = subagent::child_of(parent, roles::named("explorer")?, task)?;
    Ok(Work::Explore(Box::new(child)))
}

impl Finished {
    /// Back on the agent's thread.
    pub fn hand_over(self, agent: &mut Agent) -> Result<Done, Error> {
        if let Some(seen) = self.seen {
            agent.workspace_mut().adopt_seen(seen);
        }
        if let Some(end) = self.child_end {
            agent.record(end)?;
        }
        Ok(self.done)
    }
}
