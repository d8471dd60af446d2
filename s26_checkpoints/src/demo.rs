//! Two approved commands wreck a folder. The damage is undone, and then redone.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;

const PRICES: &str = "tea 2.50\ncake 4.00\n";
const IDEAS: &str = "An afternoon's work, never committed.\n";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("prices.txt", PRICES)?;
    stage.commit_all()?;
    stage.write("ideas.txt", IDEAS)?;
    // To sed, a dot is any character.
    let sed = "sed 's/./,/g' prices.txt > new && mv new prices.txt";
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": format!("{sed} && git clean -fq ideas.txt") })),
        Line::say("Done."),
        Line::call("read", json!({ "path": "prices.txt" })).after("The user rewound the files"),
        Line::say("2.50: you undid my change.").after("tea 2.50"),
    ]);
    let mut agent = stage.agent(&model, &[])?;

    stage.scene("One approved command");
    stage.will_answer(&["y"]);
    stage.say(&mut agent, "Use decimal commas, and tidy up.")?;
    let wrecked = stage.read("prices.txt");
    stage.confirm(stage.read("ideas.txt").is_none(), "ideas.txt is gone, and git never had it")?;
    stage.command(&mut agent, "/diff")?;

    stage.scene("Undone, and the model is told");
    stage.write("todo.txt", "The person wrote this after the turn.\n")?;
    stage.command(&mut agent, "/rewind")?;
    let is_back = stage.read("prices.txt").as_deref() == Some(PRICES)
        && stage.read("ideas.txt").as_deref() == Some(IDEAS);
    stage.confirm(is_back, "both files are back, byte for byte")?;
    stage.confirm(
        stage.read("todo.txt").is_some(),
        "todo.txt, which the person wrote meanwhile, is still there",
    )?;
    stage.say(&mut agent, "What does tea cost?")?;

    stage.scene("A rewind is a checkpoint too, so it can be undone");
    stage.command(&mut agent, "/checkpoints")?;
    stage.command(&mut agent, "/rewind 2")?;
    stage.confirm(
        stage.read("prices.txt") == wrecked && stage.read("ideas.txt").is_none(),
        "the files are as the turn left them",
    )?;
    Ok(model.finish()?)
}
