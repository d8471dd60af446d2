//! What an agent has been given, kept by name.

use std::collections::BTreeMap;

use harness_llm::ToolSpec;

use crate::agent::Agent;
use crate::agent::bus::Bus;
use crate::agent::prompt::Section;
use crate::tool::Tool;

#[derive(Default)]
pub struct Registry {
    /// Sorted by name, so that every request lists them alike.
    tools: BTreeMap<String, Tool>,
    /// Sorted by order, whenever they were added.
    pub sections: BTreeMap<(u32, String), Section>,
    pub bus: Bus,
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

    pub fn add_section(
        &mut self,
        order: u32,
        name: &str,
        section: impl Fn(&Agent) -> Option<String> + Send + Sync + 'static,
    ) -> Result<(), String> {
        match self.sections.insert((order, name.into()), Box::new(section)) {
            Some(_) => Err(format!("the name `{name}` is taken; choose another")),
            None => Ok(()),
        }
    }

    /// Adds a section that says the same to every agent.
    pub fn add_text(&mut self, order: u32, name: &str, text: &str) -> Result<(), String> {
        let text = text.to_string();
        self.add_section(order, name, move |_| Some(text.clone()))
    }

    pub fn tool(&self, name: &str) -> Option<Tool> {
        self.tools.get(name).cloned()
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.values().map(|tool| tool.spec.clone()).collect()
    }
}
