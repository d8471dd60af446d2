//! Draws a session as turns, each made of steps.

use crate::display;
use crate::event::Event;

pub fn draw(events: &[Event]) -> String {
    let mut tree = String::from("session");
    let (mut turn, mut step) = (0, 0);
    for event in events {
        match event {
            Event::TurnStart {} => {
                (turn, step) = (turn + 1, 0);
                tree += &format!("\n  turn {turn}");
            }
            Event::StepStart {} => {
                step += 1;
                tree += &format!("\n    step {step}");
            }
            Event::UserMessage { source, text } => {
                tree += &format!("\n      {source}: {}", display::headline(text));
            }
            Event::AssistantMessage(said) => {
                let names: Vec<&str> = said.calls.iter().map(|call| call.name.as_str()).collect();
                match names[..] {
                    [] => tree += &format!("\n      model: {}", display::headline(&said.text)),
                    _ => tree += &format!("\n      model calls {}", names.join(", ")),
                }
            }
            Event::EndSeed { parent: None } => tree += "\n  resumed",
            Event::EndSeed { parent: Some(parent) } => {
                tree += &format!("\n  forked at event {}", parent.seq)
            }
            Event::TurnEnd { reason } => tree += &format!("\n    end: {reason}"),
            _ => {}
        }
    }
    tree
}
