//! The pipeline printed, a listener added and removed, a step rejected, and a stuck turn.

pub mod stage;

use std::sync::Arc;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::agent::bus::{Call, Next};
use crate::agent::turn_end::TurnEnd;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::list::NamedList;
use crate::tool::output::ToolResult;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let mut lines =
        vec![bash("echo one"), Line::say("Done."), bash("echo two"), Line::say("Done.")];
    lines.extend([bash("false"), bash("false"), bash("false")]);
    lines.extend([bash("false").after("Try something else"), bash("false")]);
    let model = Scripted::new(lines);
    let mut agent = stage.agent(&model, &["--yolo"])?;
    let bus = agent.bus().clone();

    stage.scene("The pipeline, from the outside in");
    ui::line(&format!("step:      {} > the step", names(&bus.step, " > ")));
    ui::line(&format!("request:   {} > the model", names(&bus.request, " > ")));
    ui::line(&format!("call:      {} > the tool", names(&bus.call, " > ")));
    ui::line(&format!("observers: {}", names(&bus.observers, ", ")));

    stage.scene("Middleware is added, and then removed");
    let undo = bus.call.add(40, "announcer", Arc::new(announce)).map_err(Error::Fatal)?;
    stage.say(&mut agent, "Run one command.")?;
    undo.run();
    stage.say(&mut agent, "Run another.")?;

    stage.scene("Middleware that does not call `next` stops the step");
    let requests = model.bodies().len();
    let rejected = TurnEnd::Stopped { reason: "rejected", advice: "middleware rejected the step" };
    let undo =
        bus.step.add(10, "gate", Arc::new(move |_, _| Ok(Some(rejected)))).map_err(Error::Fatal)?;
    stage.say(&mut agent, "Are you there?")?;
    undo.run();
    stage.confirm(model.bodies().len() == requests, "the model was never called")?;

    stage.scene("The `stuck` middleware, of which the loop knows nothing");
    stage.say(&mut agent, "Make it work.")?;
    Ok(model.finish()?)
}

fn announce(agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
    ui::line(&format!("  (announcer: before {})", call.tool.spec.name));
    let result = next(agent);
    ui::line("  (announcer: after)");
    result
}

fn names<T: Clone + Send + 'static>(list: &NamedList<T>, between: &str) -> String {
    list.entries().into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(between)
}
