//! A plugin's only way into the harness. It keeps the undo of everything done through it.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::bus::{Activity, Call, Next, RequestResult, StepResult, TurnResult};
use crate::agent::registry::Registry;
use crate::os::error::Error;
use crate::os::sync;
use crate::plugin::Plugin;
use crate::plugin::command::SlashCommand;
use crate::plugin::manager::Plugins;
use crate::plugin::service::{Service, Services};
use crate::plugin::undo::{Undo, UndoStack};
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::workspace::Workspace;

pub struct Scope<'a> {
    plugins: &'a Plugins,
    plugin: &'a Plugin,
    registry: &'a Registry,
    undos: UndoStack,
}

/// Runs a plugin's setup, and returns how to undo it.
/// If the setup fails, the scope is dropped, which undoes the part that was done.
pub(super) fn set_up(plugins: &Plugins, plugin: &Plugin) -> Result<UndoStack, String> {
    let mut scope =
        Scope { plugins, plugin, registry: &plugins.registry, undos: UndoStack::default() };
    // A panic is one more way to fail.
    sync::catch(|| (plugin.setup)(&mut scope)).unwrap_or_else(Err)?;
    for service in &plugin.provides {
        if !scope.registry.services.has(service) {
            return Err(format!("it did not provide `{service}`"));
        }
    }
    Ok(scope.undos)
}

impl Scope<'_> {
    pub fn add_tool(&mut self, tool: Tool) -> Result<(), String> {
        let name = tool.spec.name.clone();
        self.keep(&format!("tool {name}"), self.registry.tools.add(0, &name, tool))
    }

    fn keep(&mut self, label: &str, registration: Result<Undo, String>) -> Result<(), String> {
        self.undos.push(label, registration?);
        Ok(())
    }

    pub fn add_section(
        &mut self,
        order: u32,
        name: &str,
        section: impl Fn(&Agent) -> Option<String> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.sections.add(order, name, Arc::new(section));
        self.keep(&format!("section {name}"), undo)
    }

    /// Adds a section that says the same to every agent.
    pub fn add_text(&mut self, order: u32, name: &str, text: &str) -> Result<(), String> {
        let text = text.to_string();
        self.add_section(order, name, move |_| Some(text.clone()))
    }

    pub fn add_command(
        &mut self,
        name: &str,
        help: &'static str,
        run: impl Fn(&mut Agent, &str) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let command = SlashCommand { help, run: Arc::new(run) };
        self.keep(&format!("/{name}"), self.registry.commands.add(0, name, command))
    }

    pub fn provide<S: Service + ?Sized>(&mut self, service: Arc<S>) -> Result<(), String> {
        if !self.plugin.provides.contains(&S::NAME.to_string()) {
            return Err(format!("it provides `{}` without declaring so", S::NAME));
        }
        self.keep(&format!("service {}", S::NAME), self.registry.services.add(service))
    }

    pub fn observe(
        &mut self,
        order: u32,
        observer: impl Fn(&Agent, &Activity) + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.observers.add(order, &self.plugin.name, Arc::new(observer));
        self.keep("observer", undo)
    }

    pub fn on_open(
        &mut self,
        order: u32,
        callback: impl Fn(&mut Agent) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.open.add(order, &self.plugin.name, Arc::new(callback));
        self.keep("on open", undo)
    }

    pub fn on_close(
        &mut self,
        order: u32,
        callback: impl Fn(&mut Agent) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.close.add(order, &self.plugin.name, Arc::new(callback));
        self.keep("on close", undo)
    }

    pub fn around_turn(
        &mut self,
        order: u32,
        middleware: impl Fn(&mut Agent, Next<TurnResult>) -> TurnResult + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.turn.add(order, &self.plugin.name, Arc::new(middleware));
        self.keep("turn middleware", undo)
    }

    pub fn around_step(
        &mut self,
        order: u32,
        middleware: impl Fn(&mut Agent, Next<StepResult>) -> StepResult + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.step.add(order, &self.plugin.name, Arc::new(middleware));
        self.keep("step middleware", undo)
    }

    pub fn around_request(
        &mut self,
        order: u32,
        middleware: impl Fn(&mut Agent, Next<RequestResult>) -> RequestResult + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.request.add(order, &self.plugin.name, Arc::new(middleware));
        self.keep("request middleware", undo)
    }

    pub fn gate_calls(
        &mut self,
        order: u32,
        gate: impl Fn(&mut Agent, &Call) -> Result<(), String> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.gates.add(order, &self.plugin.name, Arc::new(gate));
        self.keep("gate", undo)
    }

    pub fn around_call(
        &mut self,
        order: u32,
        middleware: impl Fn(&mut Agent, &Call, Next<ToolResult>) -> ToolResult + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.call.add(order, &self.plugin.name, Arc::new(middleware));
        self.keep("call middleware", undo)
    }

    pub fn filter_prompts(
        &mut self,
        order: u32,
        filter: impl Fn(&mut Agent, &str) -> Result<bool, Error> + Send + Sync + 'static,
    ) -> Result<(), String> {
        let undo = self.registry.bus.prompts.add(order, &self.plugin.name, Arc::new(filter));
        self.keep("prompt filter", undo)
    }

    /// For a change that is not a registration, such as a thread, a process or a file.
    pub fn on_unload(&mut self, label: &str, inverse: impl FnOnce() + Send + 'static) {
        self.undos.push(label, Undo::new(inverse));
    }

    /// The lead's workspace.
    pub fn workspace(&self) -> &Workspace {
        &self.plugins.workspace
    }

    pub fn services(&self) -> &Services {
        &self.registry.services
    }

    /// A setup may load and unload too. That is carried out once it has ended.
    pub fn plugins(&self) -> &Plugins {
        self.plugins
    }
}
