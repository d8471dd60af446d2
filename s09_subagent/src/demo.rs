//! The same search with and without a subagent, and what each leaves in the main context.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

const QUESTION: &str = "Where is the tax rate set?";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let filler = "// a line that has nothing to do with the question\n".repeat(150);
    stage.write("cart.rs", &filler)?;
    stage.write("price.rs", &format!("{filler}const TAX: u32 = 20;\n"))?;
    let read = |path: &str| Line::call("read", json!({ "path": path }));
    let answer = || Line::say("In price.rs, line 151.");

    stage.scene("The lead searches by itself");
    let alone = Scripted::new(vec![read("cart.rs"), read("price.rs"), answer().after("TAX")]);
    stage.say(&mut stage.agent(&alone, &[])?, QUESTION)?;

    stage.scene("An explorer searches, and also tries a tool that it was not shown");
    let lead = vec![
        Line::call("spawn_agent", json!({ "role": "explorer", "task": QUESTION })),
        answer().after("line 151").not_seeing("nothing to do"),
    ];
    let explorer = vec![
        Line::call("bash", json!({ "command": "touch marker" })),
        read("cart.rs").after("There is no tool"),
        read("price.rs"),
        answer().after("TAX"),
    ];
    let helped = Scripted::new(lead).agent("Your role is explorer", explorer);
    stage.say(&mut stage.agent(&helped, &["--yolo"])?, QUESTION)?;
    stage.confirm(stage.read("marker").is_none(), "marker does not exist, even with --yolo")?;

    stage.scene("The lead's context, which every later request will carry");
    for (label, model) in [("without", alone), ("with", helped)] {
        let bytes = model.bodies().last().map_or(0, String::len);
        ui::line(&format!("-- {label} a subagent: {bytes} bytes"));
        model.finish()?;
    }
    Ok(())
}
