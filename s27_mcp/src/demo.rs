//! The model lacks a tool, builds it, uses it and removes it.

mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::plumbing::error::Error;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let mount = |tool: &str| {
        let parameters =
            json!({ "type": "object", "properties": { "text": { "type": "string" } } });
        let tool = json!({ "name": tool, "description": "Shouts", "parameters": parameters, "command": "tr a-z A-Z" });
        Line::call("harness_mount", json!({ "name": "loud", "tools": [tool] }))
    };
    let shout = || Line::call("shout", json!({ "text": "hello $(touch marker)" }));
    let unmount = |name: &str| Line::call("harness_unmount", json!({ "name": name }));
    let model = Scripted::new(vec![
        shout(),
        mount("shout it").after("There is no tool"),
        mount("shout").after("Nothing was mounted"),
        shout().after("Mounted"),
        Line::say("It says HELLO.").after("HELLO"),
        unmount("permission"),
        unmount("loud").after("so it stays"),
        Line::say("It is gone.").after("Unmounted"),
    ]);
    let mut agent = stage.agent(&model, &[])?;
    let before = agent.header();

    stage.scene("The model builds the tool that it lacks, and the person approves each part");
    stage.will_answer(&["y", "y"]);
    stage.say(&mut agent, "Shout a greeting.")?;
    stage
        .confirm(stage.read("marker").is_none(), "the argument was data: marker does not exist")?;

    stage.scene("It can remove what it mounted, and nothing else");
    stage.will_answer(&["a"]);
    stage.say(&mut agent, "Tidy up.")?;
    stage.confirm(agent.header() == before, "the prompt and the tools are as they were")?;
    let events = agent.events();
    let is_rebuilt = |(number, sent): (usize, String)| {
        replay::body(events, number).is_ok_and(|body| body == sent)
    };
    stage.confirm((1..).zip(model.bodies()).all(is_rebuilt), "the log rebuilds every request")?;
    Ok(model.finish()?)
}
