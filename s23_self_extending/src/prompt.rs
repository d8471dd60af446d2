//! The system prompt, assembled from named sections that know nothing of each other.

use crate::agent::Agent;
use crate::effect::Effect;
use crate::roster::Roster;
use crate::scope::Scope;

const IDENTITY: &str = "You are a coding agent in the user's workspace. \
    Use the tools to look and to act, and check your work. Be brief.";
const PLAN: &str = "This is plan mode: you can look, but not change files or run \
    commands. End by describing your plan.";
const EDITING: &str = "Read a file before you change it, and prefer edit to write.";

/// Gives `None` when it has nothing to say. It must not change from step to
/// step, or every request would miss the provider's cache.
pub type Section = Box<dyn Fn(&Agent) -> Option<String> + Send + Sync>;

#[derive(Default)]
pub struct Prompt {
    sections: Roster<Section>,
}

impl Prompt {
    /// Sections come in `order`, lowest first, whenever they were added.
    pub fn add(&self, order: u32, name: &str, section: Section) -> Result<Effect, String> {
        self.sections.add(order, name, section)
    }

    /// The name and text of each section that is present.
    pub fn parts(&self, agent: &Agent) -> Vec<(String, String)> {
        let sections = self.sections.snapshot().into_iter();
        sections.filter_map(|(name, section)| Some((name, section(agent)?))).collect()
    }

    pub fn render(&self, agent: &Agent) -> String {
        self.parts(agent).into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n\n")
    }
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.section(10, "identity", Box::new(|_| Some(IDENTITY.into())))?;
    scope.section(20, "editing", Box::new(editing))?;
    scope.section(30, "plan", Box::new(|agent| agent.harness.options.plan.then(|| PLAN.into())))?;
    scope.section(70, "role", Box::new(|agent| Some(agent.role.as_ref()?.prompt.clone())))
}

fn editing(agent: &Agent) -> Option<String> {
    (agent.tool("edit").is_some() && !agent.harness.options.plan).then(|| EDITING.into())
}
