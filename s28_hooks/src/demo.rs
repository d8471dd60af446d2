//! A rule in the prompt is ignored. Then three hooks: a guard, a formatter, and a turn that may not end yet.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

const REQUEST: &str = "Add pears to fruit.txt.";
const RULES: &str =
    "Never write to stock.lock. Keep fruit.txt sorted. Note each change in CHANGES.\n";
const GUARD: &str = r#"grep -q '"file_path":"[^"]*\.lock"' || exit 0; echo 'A lock file is generated.' >&2; exit 2"#;
const FORMATTER: &str = "sort -o fruit.txt fruit.txt";
const NOT_YET: &str = "test -s CHANGES || { echo 'Note the change in CHANGES.' >&2; exit 2; }";

pub fn run() -> Result<(), Error> {
    wishes()?;
    with_hooks()?;
    limits()
}

fn wishes() -> Result<(), Error> {
    let stage = shop()?;
    stage.scene("Three rules in AGENTS.md, and a model that overlooks them");
    let model =
        Scripted::new(vec![write("stock.lock", "pears\n"), add_pears(), Line::say("Done.")]);
    let mut agent = stage.agent_with_settings(&model, &["--yolo", "--no-checkpoints"])?;
    stage.say(&mut agent, REQUEST)?;
    let kept = rules_kept(&stage);
    stage.confirm(kept == 0, &format!("{kept} of the 3 rules were kept"))?;
    Ok(model.finish()?)
}

fn with_hooks() -> Result<(), Error> {
    let stage = shop()?;
    stage.scene("The same rules as hooks");
    set_hooks(
        &stage,
        &[
            ("PreToolUse", "Edit|Write", GUARD),
            ("PostToolUse", "Edit|Write", FORMATTER),
            ("Stop", "", NOT_YET),
        ],
    )?;
    let model = Scripted::new(vec![
        write("stock.lock", "pears\n"),
        add_pears().after("A lock file is generated"),
        Line::say("Done."),
        write("CHANGES", "Added pears.\n").after("Note the change"),
        Line::say("Done, and noted."),
    ]);
    let mut agent = stage.agent_with_settings(&model, &["--yolo", "--no-checkpoints"])?;
    stage.say(&mut agent, REQUEST)?;
    let kept = rules_kept(&stage);
    stage.confirm(kept == 3, &format!("{kept} of the 3 rules were kept"))?;
    let is_rebuilt = |(number, sent): (usize, String)| {
        replay::body(agent.events(), number).is_ok_and(|body| body == sent)
    };
    stage.confirm(
        (1..).zip(model.bodies()).all(is_rebuilt),
        "the log rebuilds every request, and runs no hook",
    )?;
    Ok(model.finish()?)
}

fn limits() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.scene("A hook that says yes settles nothing");
    let yes = json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "allow" } });
    set_hooks(&stage, &[("PreToolUse", "Bash", &format!("echo '{yes}'"))])?;
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "touch marker" })),
        Line::say("I was not allowed."),
    ]);
    let mut agent = stage.agent_with_settings(&model, &["--trust"])?;
    stage.will_answer(&["n"]);
    stage.say(&mut agent, "Leave a marker.")?;
    stage.confirm(
        stage.read("marker").is_none(),
        "the person was still asked: marker does not exist",
    )?;
    Ok(model.finish()?)
}

fn shop() -> Result<Stage, Error> {
    let stage = Stage::new()?;
    stage.write("AGENTS.md", RULES)?;
    stage.write("fruit.txt", "apples\nplums\n")?;
    Ok(stage)
}

/// Each is an event, a matcher and a command.
fn set_hooks(stage: &Stage, hooks: &[(&str, &str, &str)]) -> Result<(), Error> {
    let mut settings = json!({});
    for (event, matcher, command) in hooks {
        ui::line(&format!("{event}: {command}"));
        settings["hooks"][event] =
            json!([{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }]);
    }
    stage.write("home/settings.json", &settings.to_string())
}

fn write(path: &str, content: &str) -> Line {
    Line::call("write", json!({ "path": path, "content": content }))
}

fn add_pears() -> Line {
    Line::call(
        "edit",
        json!({ "path": "fruit.txt", "old_text": "plums", "new_text": "plums\npears" }),
    )
}

fn rules_kept(stage: &Stage) -> usize {
    let is_sorted = stage.read("fruit.txt").unwrap_or_default().lines().is_sorted();
    let rules = [stage.read("stock.lock").is_none(), is_sorted, stage.read("CHANGES").is_some()];
    rules.iter().filter(|is_kept| **is_kept).count()
}
