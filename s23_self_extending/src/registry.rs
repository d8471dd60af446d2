//! The tools on offer. They are sorted by name, so every request lists them alike.

use std::sync::Arc;

use harness_llm::ToolSpec;

use crate::effect::Effect;
use crate::roster::Roster;
use crate::tool::Tool;

#[derive(Default)]
pub struct Registry {
    tools: Roster<Tool>,
}

impl Registry {
    pub fn add(&self, tool: Tool) -> Result<Effect, String> {
        self.tools.add(0, &tool.spec.name.clone(), tool)
    }

    /// Shared and not borrowed, so that the agent can change while it holds a tool.
    pub fn get(&self, name: &str) -> Option<Arc<Tool>> {
        self.tools.get(name)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.snapshot().iter().map(|(_, tool)| tool.spec.clone()).collect()
    }
}
