//! A plugin's way into the harness. It keeps the undo of everything registered through it.

use std::sync::Arc;

use crate::bus::{Call, Hook, Layer, Observer, RequestResult, StepResult, TurnResult};
use crate::commands::{Action, SlashCommand};
use crate::harness::Harness;
use crate::output::ToolResult;
use crate::prompt::Section;
use crate::roster::Undo;
use crate::service::Service;
use crate::tool::Tool;

pub struct Scope<'a> {
    pub harness: &'a Harness,
    /// The plugin's name, which its listeners take too.
    name: &'a str,
    pub footprint: Footprint,
}

/// What one plugin has added, oldest first: a label for `/plugins`, and the undo.
#[derive(Default)]
pub struct Footprint(Vec<(String, Undo)>);

impl Footprint {
    pub fn describe(&self) -> String {
        self.0.iter().map(|(label, _)| label.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// Last first, since a later registration may rely on an earlier one.
    pub fn undo(self) {
        self.0.into_iter().rev().for_each(|(_, undo)| undo.run());
    }
}

impl<'a> Scope<'a> {
    pub fn new(harness: &'a Harness, name: &'a str) -> Scope<'a> {
        Scope { harness, name, footprint: Footprint::default() }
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

    fn keep(&mut self, label: &str, registration: Result<Undo, String>) -> Result<(), String> {
        self.footprint.0.push((label.into(), registration?));
        Ok(())
    }
}
