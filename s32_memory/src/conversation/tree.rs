//! Draws a session as turns, each made of steps.

use crate::os::text;
use crate::session::event::Event;

pub fn draw(events: &[Event]) -> String {
    let mut tree = String::from("session");
    let mut turn = 0;
    let mut step = 0;
    for event in events {
        match event {
            Event::TurnStart {} => {
                turn += 1;
                step = 0;
                tree += &format!("\n  turn {turn}");
            }
            Event::StepStart {} => {
                step += 1;
                tree += &format!("\n    step {step}");
            }
            Event::UserMessage { source, text } => {
                tree += &format!("\n      {source}: {}", text::headline(text));
            }
            Event::AssistantMessage(said) if said.calls.is_empty() => {
                tree += &format!("\n      model: {}", text::headline(&said.text));
            }
            Event::AssistantMessage(said) => {
                let names: Vec<&str> = said.calls.iter().map(|call| call.name.as_str()).collect();
                tree += &format!("\n      model calls {}", names.join(", "));
            }
            Event::TurnEnd { reason } => tree += &format!("\n    end: {reason}"),
            Event::ContextBack { first, last } => {
                tree += &format!("\n  took back events {first} to {last}")
            }
            Event::EndSeed { parent: None } => tree += "\n  resumed",
            Event::EndSeed { parent: Some(parent) } => {
                tree += &format!("\n  forked at event {}", parent.seq);
            }
            _ => {}
        }
    }
    tree
}
