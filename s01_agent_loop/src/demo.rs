//! The same question with and without history, then a request that needs an action.

pub mod stage;

use harness_llm::{Line, Scripted};

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

const FACT: &str = "My project is called lantern.";
const QUESTION: &str = "What is my project called?";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;

    stage.scene("Without history: each request holds one message");
    let model = Scripted::new(vec![
        Line::say("Noted."),
        Line::say("I do not know. You have not told me.").not_seeing("lantern"),
    ]);
    stage.say(&mut stage.agent(&model, &[])?, FACT)?;
    stage.say(&mut stage.agent(&model, &[])?, QUESTION)?;
    show_sizes(&model);

    stage.scene("With history: each request holds all that was said");
    let model = Scripted::new(vec![
        Line::say("Noted."),
        Line::say("It is called lantern.").seeing("lantern"),
        Line::say("I cannot see your files. Run `ls`, and tell me what it prints."),
    ]);
    let mut agent = stage.agent(&model, &[])?;
    stage.say(&mut agent, FACT)?;
    stage.say(&mut agent, QUESTION)?;
    show_sizes(&model);

    stage.scene("It remembers, but it cannot act");
    stage.say(&mut agent, "Which files are in it?")?;
    let offered_tools = model.bodies().iter().any(|body| body.contains("\"tools\""));
    stage.confirm(!offered_tools, "no request offered the model a way to look")?;
    Ok(model.finish()?)
}

fn show_sizes(model: &Scripted) {
    for (number, body) in (1..).zip(model.bodies()) {
        let roles = body.split("\"role\":\"").skip(1).filter_map(|rest| rest.split('"').next());
        let roles = roles.collect::<Vec<_>>().join(", ");
        ui::line(&format!("-- request {number}: {} bytes ({roles})", body.len()));
    }
}
