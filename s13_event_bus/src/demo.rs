//! The pipeline printed, a listener added and removed, a step rejected, and a stuck turn.

mod stage;

use std::sync::Arc;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::bus::{Call, Next};
use crate::demo::stage::Stage;
use crate::error::Error;
use crate::output::ToolResult;
use crate::roster::Roster;
use crate::turn_end::TurnEnd;
use crate::ui;

pub fn run(debug: bool) -> Result<(), Error> {
    let stage = Stage::new(debug)?;
    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let mut lines =
        vec![bash("echo one"), Line::say("Done."), bash("echo two"), Line::say("Done.")];
    lines.extend([bash("false"), bash("false"), bash("false")]);
    lines.extend([bash("false").after("Try something else"), bash("false")]);
    let model = Scripted::new(lines);
    let mut agent = stage.agent(&model, &["--yolo"])?;
    let harness = Arc::clone(&agent.harness);
    let bus = &harness.bus;

    stage.scene("The pipeline, from the outside in");
    ui::line(&format!("step:      {} > the step", names(&bus.step, " > ")));
    ui::line(&format!("request:   {} > the model", names(&bus.request, " > ")));
    ui::line(&format!("call:      {} > the tool", names(&bus.call, " > ")));
    ui::line(&format!("observers: {}", names(&bus.observers, ", ")));

    stage.scene("A layer is added, and then removed");
    let undo = bus.call.add(40, "announcer", Box::new(announce))?;
    stage.say(&mut agent, "Run one command.")?;
    undo.run();
    stage.say(&mut agent, "Run another.")?;

    stage.scene("A layer that does not call `next` stops the step");
    let requests = model.bodies().len();
    let undo = bus.step.add(10, "gate", Box::new(|_, _, _| Ok(Some(TurnEnd::Rejected))))?;
    stage.say(&mut agent, "Are you there?")?;
    undo.run();
    stage.confirm(model.bodies().len() == requests, "the model was never called")?;

    stage.scene("The `stuck` layer, of which the loop knows nothing");
    stage.say(&mut agent, "Make it work.")?;
    Ok(model.finish()?)
}

fn announce(agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
    ui::line(&format!("  (announcer: before {})", call.tool.spec.name));
    let result = next(agent);
    ui::line("  (announcer: after)");
    result
}

fn names<T: Send + Sync + 'static>(roster: &Roster<T>, between: &str) -> String {
    roster.snapshot().into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(between)
}
