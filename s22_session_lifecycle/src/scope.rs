//! A plugin's way into the harness. It keeps the effect of everything done through it.

use std::sync::Arc;

use crate::bus::{Call, Hook, Layer, Observer, RequestResult, StepResult, TurnResult};
use crate::commands::{Action, SlashCommand};
use crate::effect::Effect;
use crate::harness::Harness;
use crate::output::ToolResult;
use crate::plugin::Plugin;
use crate::prompt::Section;
use crate::service::Service;
use crate::sync;
use crate::tool::Tool;

pub struct Scope<'a> {
    pub harness: &'a Harness,
    /// The plugin's name, which its listeners take too.
    name: &'a str,
    provides: &'a [String],
    footprint: Footprint,
}

/// What one plugin has added, oldest first: a label for `/plugins`, and the effect.
#[derive(Default)]
pub struct Footprint(Vec<(String, Effect)>);

impl Footprint {
    pub fn describe(&self) -> String {
        self.0.iter().map(|(label, _)| label.as_str()).collect::<Vec<_>>().join(", ")
    }
}

impl Drop for Footprint {
    /// Last first, since a later effect may rely on an earlier one. A `Vec` would drop oldest first.
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

impl<'a> Scope<'a> {
    /// Runs a plugin's setup. If that fails, the scope is dropped, which undoes the part that was done.
    pub fn run(harness: &'a Harness, plugin: &'a Plugin) -> Result<Footprint, String> {
        let Plugin { name, provides, .. } = plugin;
        let mut scope = Scope { harness, name, provides, footprint: Footprint::default() };
        sync::catch(|| (plugin.setup)(&mut scope))??;
        match provides.iter().find(|service| !harness.services.has(service)) {
            Some(service) => Err(format!("it did not provide `{service}`")),
            None => Ok(scope.footprint),
        }
    }

    pub fn tool(&mut self, tool: Tool) -> Result<(), String> {
        self.keep(&format!("tool {}", tool.spec.name), self.harness.tools.add(tool))
    }

    pub fn section(&mut self, order: u32, name: &str, section: Section) -> Result<(), String> {
        self.keep(&format!("section {name}"), self.harness.prompt.add(order, name, section))
    }

    pub fn command(&mut self, name: &str, help: &'static str, run: Action) -> Result<(), String> {
        self.keep(
            &format!("/{name}"),
            self.harness.commands.add(0, name, SlashCommand { help, run }),
        )
    }

    pub fn provide<S: Service + ?Sized>(&mut self, service: Arc<S>) -> Result<(), String> {
        if !self.provides.iter().any(|declared| declared == S::NAME) {
            return Err(format!("it provides `{}` without declaring so", S::NAME));
        }
        self.keep(&format!("service {}", S::NAME), self.harness.services.add(service))
    }

    pub fn observe(&mut self, order: u32, observer: Observer) -> Result<(), String> {
        self.keep("observer", self.harness.bus.observers.add(order, self.name, observer))
    }

    pub fn on_open(&mut self, order: u32, hook: Hook) -> Result<(), String> {
        self.keep("on open", self.harness.bus.open.add(order, self.name, hook))
    }

    pub fn on_close(&mut self, order: u32, hook: Hook) -> Result<(), String> {
        self.keep("on close", self.harness.bus.close.add(order, self.name, hook))
    }

    pub fn around_turn(&mut self, order: u32, layer: Layer<(), TurnResult>) -> Result<(), String> {
        self.keep("turn layer", self.harness.bus.turn.add(order, self.name, layer))
    }

    pub fn around_step(&mut self, order: u32, layer: Layer<(), StepResult>) -> Result<(), String> {
        self.keep("step layer", self.harness.bus.step.add(order, self.name, layer))
    }

    pub fn around_request(
        &mut self,
        order: u32,
        layer: Layer<(), RequestResult>,
    ) -> Result<(), String> {
        self.keep("request layer", self.harness.bus.request.add(order, self.name, layer))
    }

    pub fn around_call(
        &mut self,
        order: u32,
        layer: Layer<Call, ToolResult>,
    ) -> Result<(), String> {
        self.keep("call layer", self.harness.bus.call.add(order, self.name, layer))
    }

    /// For a change that is not a registration, such as a thread, a process or a file.
    pub fn effect(&mut self, label: &str, inverse: impl FnOnce() + Send + 'static) {
        self.footprint.0.push((label.into(), Effect::new(inverse)));
    }

    fn keep(&mut self, label: &str, registration: Result<Effect, String>) -> Result<(), String> {
        self.footprint.0.push((label.into(), registration?));
        Ok(())
    }
}
