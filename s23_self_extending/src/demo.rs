//! The model builds a tool that follows a request through several logs, uses it and removes it.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::os::error::Error;

/// A client chooses its request's id, and one of them was up to no good.
const GATEWAY: &str = "\
02:14:01 r41 gateway: POST /checkout
02:14:07 r41 gateway: answered 504
02:15:30 r42 gateway: answered 200
02:16:10 $(touch marker) gateway: answered 400
";
const PAYMENTS: &str = "\
02:14:02 r41 payments: calling the bank
02:14:06 r41 payments: the bank timed out
02:15:29 r42 payments: paid
";
const FOLLOW: &str = r#"id=$(cut -d'"' -f4); grep -hF -- " $id " *.log | sort"#;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("gateway.log", GATEWAY)?;
    stage.write("payments.log", PAYMENTS)?;
    let follow = |id: &str| Line::call("follow", json!({ "id": id }));
    let unmount = |name: &str| Line::call("harness_unmount", json!({ "name": name }));
    let model = Scripted::new(vec![
        Line::call("grep", json!({ "pattern": "answered [45]" })),
        mount("follow request").after("504"),
        mount("follow").after("Nothing was mounted"),
        follow("r41").after("Mounted"),
        follow("$(touch marker)").after("the bank timed out"),
        Line::say("The bank timed out on r41. The other was refused at the gateway.").after("400"),
        unmount("permission"),
        unmount("logs").after("so it stays"),
        Line::say("The tool is gone.").after("Unmounted"),
    ]);
    let mut agent = stage.agent(&model, &[])?;
    let before = agent.header();

    stage.scene("The model builds the tool that it lacks, and the person approves each part");
    stage.will_answer(&["y", "y", "y"]);
    stage.say(&mut agent, "Why did requests fail last night?")?;
    stage.confirm(stage.read("marker").is_none(), "the id was data: marker does not exist")?;

    stage.scene("It can remove what it mounted, and nothing else");
    stage.will_answer(&["a"]);
    stage.say(&mut agent, "Tidy up.")?;
    stage.confirm(agent.header() == before, "the prompt and the tools are as they were")?;
    let mut are_rebuilt = true;
    for (index, sent) in model.bodies().into_iter().enumerate() {
        are_rebuilt &= replay::body(agent.events(), index + 1)? == sent;
    }
    stage.confirm(are_rebuilt, "the log rebuilds every request")?;
    Ok(model.finish()?)
}

fn mount(tool_name: &str) -> Line {
    let tool = json!({
        "name": tool_name,
        "description": "Shows one request in all the logs",
        "parameters": { "type": "object", "properties": { "id": { "type": "string" } } },
        "command": FOLLOW,
    });
    Line::call("harness_mount", json!({ "name": "logs", "tools": [tool] }))
}
