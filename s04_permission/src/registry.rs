//! The tools on offer. They are sorted by name, so every request lists them alike.

use std::collections::BTreeMap;

use harness_llm::ToolSpec;

use crate::tool::Tool;

#[derive(Default)]
pub struct Registry {
    tools: BTreeMap<String, Tool>,
}

impl Registry {
    pub fn add(&mut self, tool: Tool) -> Result<(), String> {
        let name = tool.spec.name.clone();
        if self.tools.contains_key(&name) {
            return Err(format!("the name `{name}` is taken; choose another"));
        }
        self.tools.insert(name, tool);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.values().map(|tool| tool.spec.clone()).collect()
    }
}
