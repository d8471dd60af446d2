//! Naive truncation rejected, two compactions in one turn, and a look back past them.

pub mod stage;

use harness_llm::{Line, Message, Scripted};
use serde_json::json;

use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::{text, ui};
use crate::session::event::Event;
use crate::session::{projection, usage};

const TASK: &str = "Read the parts in order, and tell me when you are done.";
const WINDOW: usize = 3_800;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let mut lead = Vec::new();
    for number in 1..=11 {
        let path = format!("part{number}.txt");
        stage.write(&path, &format!("Part {number}: {}\n", "words ".repeat(180)))?;
        lead.push(Line::call("read", json!({ "path": path })).seeing(TASK));
    }
    lead.push(Line::say("I have read all eleven.").seeing(TASK).not_seeing("Part 1:"));
    let summaries = vec![
        Line::say("Read parts 1 to 5.").seeing("Part 5:").not_seeing("Part 6:"),
        Line::say("Read parts 1 to 10.").seeing("Read parts 1 to 5.").seeing("Part 10:"),
    ];
    let model = Scripted::new(lead).agent("You summarise", summaries);
    let mut agent = stage.agent(&model, &["--context-window", &WINDOW.to_string()])?;

    stage.scene(&format!("One long turn in a window of {WINDOW} tokens"));
    stage.say(&mut agent, TASK)?;
    let events = agent.events();

    stage.scene("The size of each request, in tokens");
    let mut largest = 0;
    for pair in events.windows(2) {
        let [before, Event::RequestStart { bytes }] = pair else { continue };
        let tokens = bytes / usage::BYTES_PER_TOKEN;
        let is_summary = matches!(before, Event::CompactionStart { .. });
        ui::line(&format!("{tokens:>6}  {}", if is_summary { "for a summary" } else { "a step" }));
        largest = largest.max(tokens);
    }
    stage.confirm(largest <= WINDOW, "every request fitted")?;

    stage.scene("Keeping only the last few messages would not have worked");
    let mut everything = Vec::new();
    events.iter().for_each(|event| projection::project(event, &mut everything));
    let last_two = &everything[everything.len() - 2..];
    let objection = harness_llm::check_history(last_two).err().unwrap_or_default();
    stage.confirm(
        !objection.is_empty(),
        &format!("an API refuses the last two messages alone: {objection}"),
    )?;

    stage.scene("What the model sees now");
    for message in projection::derive_messages(events) {
        let (role, said) = match &message {
            Message::User(text) => ("user", text.replace("\n\n", " ")),
            Message::Assistant(said) => match said.calls.first() {
                Some(call) => ("assistant", format!("calls {}", call.name)),
                None => ("assistant", said.text.clone()),
            },
            Message::ToolResult { text, .. } => ("tool", text::clip(text, 30)),
        };
        ui::line(&format!("  {role}: {said}"));
    }

    stage.scene("The log has lost nothing");
    let third = replay::body(events, 3)?;
    let intact = model.bodies().get(2) == Some(&third) && third.contains("Part 1:");
    stage.confirm(intact, "request 3 is rebuilt exactly, with part 1 in it")?;
    Ok(model.finish()?)
}
