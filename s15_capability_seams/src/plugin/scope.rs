//! A plugin's only way into the harness. It keeps the undo of everything done through it.

use std::sync::Arc;

use crate::agent::bus::{
    CallMiddleware, Callback, Middleware, Observer, RequestResult, StepResult,
};
use crate::agent::prompt::Section;
use crate::agent::registry::Registry;
use crate::plugin::Plugin;
use crate::plugin::command::{CommandHandler, SlashCommand};
use crate::plugin::manager::Plugins;
use crate::plugin::service::Service;
use crate::plugin::undo::{Undo, UndoStack};
use crate::tool::Tool;
use crate::workspace::Workspace;

pub struct Scope<'a> {
    plugins: &'a Plugins,
    plugin: &'a Plugin,
    registry: &'a Registry,
    undos: UndoStack,
}

/// Runs a plugin's setup, and returns how to undo it.
pub(super) fn set_up(plugins: &Plugins, plugin: &Plugin) -> Result<UndoStack, String> {
    let mut scope =
        Scope { plugins, plugin, registry: &plugins.registry, undos: UndoStack::default() };
    (plugin.setup)(&mut scope)?;
    Ok(scope.undos)
}

impl Scope<'_> {
    pub fn add_tool(&mut self, tool: Tool) -> Result<(), String> {
        let name = tool.spec.name.clone();
        self.keep(&format!("tool {name}"), self.registry.tools.add(0, &name, tool))
    }

    pub fn add_section(&mut self, order: u32, name: &str, section: Section) -> Result<(), String> {
        self.keep(&format!("section {name}"), self.registry.sections.add(order, name, section))
    }

    pub fn add_command(
        &mut self,
        name: &str,
        help: &'static str,
        run: CommandHandler,
    ) -> Result<(), String> {
        let command = SlashCommand { help, run };
        self.keep(&format!("/{name}"), self.registry.commands.add(0, name, command))
    }

    pub fn provide<S: Service + ?Sized>(&mut self, service: Arc<S>) -> Result<(), String> {
        self.keep(&format!("service {}", S::NAME), self.registry.services.add(service))
    }

    pub fn observe(&mut self, order: u32, observer: Observer) -> Result<(), String> {
        self.keep("observer", self.registry.bus.observers.add(order, &self.plugin.name, observer))
    }

    pub fn on_open(&mut self, order: u32, callback: Callback) -> Result<(), String> {
        self.keep("on open", self.registry.bus.open.add(order, &self.plugin.name, callback))
    }

    pub fn on_close(&mut self, order: u32, callback: Callback) -> Result<(), String> {
        self.keep("on close", self.registry.bus.close.add(order, &self.plugin.name, callback))
    }

    pub fn around_step(
        &mut self,
        order: u32,
        middleware: Middleware<StepResult>,
    ) -> Result<(), String> {
        self.keep(
            "step middleware",
            self.registry.bus.step.add(order, &self.plugin.name, middleware),
        )
    }

    pub fn around_request(
        &mut self,
        order: u32,
        middleware: Middleware<RequestResult>,
    ) -> Result<(), String> {
        self.keep(
            "request middleware",
            self.registry.bus.request.add(order, &self.plugin.name, middleware),
        )
    }

    pub fn around_call(&mut self, order: u32, middleware: CallMiddleware) -> Result<(), String> {
        self.keep(
            "call middleware",
            self.registry.bus.call.add(order, &self.plugin.name, middleware),
        )
    }

    fn keep(&mut self, label: &str, registration: Result<Undo, String>) -> Result<(), String> {
        self.undos.push(label, registration?);
        Ok(())
    }

    /// The lead's workspace.
    pub fn workspace(&self) -> &Workspace {
        &self.plugins.workspace
    }
}
