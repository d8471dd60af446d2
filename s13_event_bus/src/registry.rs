//! The tools on offer. They are sorted by name, so every request lists them alike.

use std::collections::BTreeMap;
use std::sync::Arc;

use harness_llm::ToolSpec;

use crate::tool::Tool;

#[derive(Default)]
pub struct Registry {
    tools: BTreeMap<String, Arc<Tool>>,
}

impl Registry {
    pub fn add(&mut self, tool: Tool) -> Result<(), String> {
        let name = tool.spec.name.clone();
        if self.tools.contains_key(&name) {
            return Err(format!("the name `{name}` is taken; choose another"));
        }
        self.tools.insert(name, Arc::new(tool));
        Ok(())
    }

    /// Shared and not borrowed, so that the agent can change while it holds a tool.
    pub fn get(&self, name: &str) -> Option<Arc<Tool>> {
        self.tools.get(name).cloned()
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.values().map(|tool| tool.spec.clone()).collect()
    }
}
