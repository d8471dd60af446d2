//! A plan that outlives a compaction and a restart, and what it would cost in the system prompt.

pub mod stage;

use std::iter;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::features::tasks;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::event::Event;
use crate::session::{latest, projection};

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let plan = |parse: &str, test: &str| {
        let tasks = json!([
            { "id": "parse", "title": "Write the parser", "status": parse },
            { "id": "test", "title": "Test it", "status": test, "depends_on": ["parse"] },
        ]);
        Line::call("task_write", json!({ "tasks": tasks }))
    };
    let lead = vec![
        plan("in_progress", "pending"),
        plan("in_progress", "completed"),
        plan("completed", "pending").after("cannot be completed before"),
        Line::say("The parser is written."),
        Line::say("Testing it is still to do.").after("[pending] test").not_seeing("is written"),
    ];
    let model = Scripted::new(lead).agent("You summarise", vec![Line::say("Some work was done.")]);

    stage.scene("A plan, and an update that the harness refuses");
    let mut agent = stage.agent(&model, &[])?;
    stage.say(&mut agent, "Add a parser.")?;
    let events = agent.events().to_vec();

    stage.scene("A summary that forgets the plan, and then a restart");
    stage.command(&mut agent, "/compact")?;
    drop(agent);
    stage.say(&mut stage.agent(&model, &["--continue"])?, "What is left?")?;

    stage.scene("Bytes of the first turn that a provider's cache would miss");
    let (at_end, in_prompt) = (cache_misses(&events, false), cache_misses(&events, true));
    ui::line(&format!("-- with the list at the end of the history: {at_end}"));
    stage
        .confirm(in_prompt > at_end, &format!("with the list in the system prompt: {in_prompt}"))?;
    Ok(model.finish()?)
}

/// Rebuilds each request, and counts its bytes from the first that differs from the last request's.
fn cache_misses(events: &[Event], list_in_prompt: bool) -> usize {
    let (mut last, mut missed) = (String::new(), 0);
    for (position, event) in events.iter().enumerate() {
        let past = &events[..position];
        if let (Event::RequestStart { .. }, Some(header)) = (event, latest::header(past)) {
            let mut header = header.clone();
            if list_in_prompt {
                header.system += &tasks::render(latest::tasks(past));
            }
            let body = header.request(&projection::derive_messages(past)).body().to_string();
            if !last.is_empty() {
                missed += body.len()
                    - iter::zip(last.bytes(), body.bytes()).take_while(|(a, b)| a == b).count();
            }
            last = body;
        }
    }
    missed
}
