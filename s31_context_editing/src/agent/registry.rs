//! What an agent has been given, kept by name.

use harness_llm::ToolSpec;

use crate::agent::bus::Bus;
use crate::agent::prompt::Section;
use crate::plugin::command::SlashCommand;
use crate::plugin::list::NamedList;
use crate::plugin::service::Services;
use crate::tool::Tool;

/// Clones share the same lists.
#[derive(Clone, Default)]
pub struct Registry {
    /// Sorted by name, so that every request lists them alike.
    pub tools: NamedList<Tool>,
    /// Sorted by order, whenever they were added.
    pub sections: NamedList<Section>,
    pub bus: Bus,
    pub commands: NamedList<SlashCommand>,
    pub services: Services,
}

impl Registry {
    pub fn tool(&self, name: &str) -> Option<Tool> {
        self.tools.get(name)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.items().into_iter().map(|tool| tool.spec).collect()
    }
}
