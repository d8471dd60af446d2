//! What an agent has been given, kept by name.

use std::collections::BTreeMap;

use harness_llm::ToolSpec;

use crate::tool::Tool;

#[derive(Default)]
pub struct Registry {
    /// Sorted by name, so that every request lists them alike.
    tools: BTreeMap<String, Tool>,
}

impl Registry {
    pub fn add_tool(&mut self, tool: Tool) -> Result<(), String> {
        let name = tool.spec.name.clone();
        if self.tools.contains_key(&name) {
            return Err(format!("the name `{name}` is taken; choose another"));
        }
        self.tools.insert(name, tool);
        Ok(())
    }

    pub fn tool(&self, name: &str) -> Option<Tool> {
        self.tools.get(name).cloned()
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.values().map(|tool| tool.spec.clone()).collect()
    }
}
