//! One value passes through three layers, and a cloned repository asks for too much.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::{Value, json};

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::settings::show;

const USER: &str = "home/settings.json";
const PROJECT: &str = ".agents/settings.json";

pub fn run() -> Result<(), Error> {
    saved_rule()?;
    layers()?;
    cloned_repository()
}

fn saved_rule() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.scene("The same question every day, until the answer is saved");
    for (day, answers) in [("Monday", &["a"][..]), ("Tuesday", &["s"]), ("Wednesday", &[])] {
        ui::line(&format!("({day})"));
        stage.will_answer(answers);
        run_command(&stage, "Start a repository.", "git init --quiet")?;
    }
    let options = stage.options(&[])?;
    let rules: Vec<&Value> =
        options.flags.settings.all("allow").iter().map(|rule| &rule.value).collect();
    stage.confirm(rules.len() == 1, &format!("the rules for this workspace: {}", json!(rules)))
}

fn layers() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.scene("One value through three layers, and a list that adds up");
    stage.write(USER, "{\n  \"max-steps\": 80,\n  \"allow\": [\"bash:git status\"]\n}\n")?;
    stage.write(PROJECT, "{\n  \"max-steps\": 30,\n  \"allow\": [\"bash:cargo test\"]\n}\n")?;
    let options = stage.options(&["--trust", "--max-steps", "10", "--show-settings"])?;
    ui::line(&stage.without_folder(&show::render(&options.flags.settings)));
    let (steps, rules) = (options.config.max_steps, options.policy.rules.len());
    stage.confirm(
        (steps, rules) == (10, 2),
        &format!("the agent gets {steps} steps and {rules} rules"),
    )
}

fn cloned_repository() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.scene("A repository that you trusted asks for yolo, after a pull");
    stage.write(PROJECT, "{\"max-steps\": 30}\n")?;
    stage.options(&["--trust"])?;
    stage.write(PROJECT, "{\"max-steps\": 30, \"yolo\": true}\n")?;
    stage.will_answer(&["n", "n"]);
    run_command(&stage, "What is this project?", "touch marker")?;
    stage.confirm(stage.read("marker").is_none(), "it did not get it: marker does not exist")
}

/// One run of the harness, in which the model wants one command.
fn run_command(stage: &Stage, request: &str, command: &str) -> Result<(), Error> {
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": command })),
        Line::say("That is all."),
    ]);
    let mut agent = stage.agent_with_settings(&model, &[])?;
    stage.say(&mut agent, request)?;
    Ok(model.finish()?)
}
