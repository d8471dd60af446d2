//! A false "done" caught by an exit code, and a goal that survives a restart.

pub mod stage;

use std::fs;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::session::event::Event;

const GOAL: &str = "Write leap.sh, which succeeds for a leap year.";
const TESTS: &str = r#"for year in 2000 2024; do
    bash leap.sh $year || { echo "FAILED: $year is a leap year"; exit 1; }
done
for year in 1900 2023; do
    ! bash leap.sh $year || { echo "FAILED: $year is not a leap year"; exit 1; }
done
echo '4 tests passed'
"#;
const WRONG: &str = "(( $1 % 4 == 0 ))\n";
const RIGHT: &str = "(( $1 % 4 == 0 && $1 % 100 != 0 || $1 % 400 == 0 ))\n";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("test.sh", TESTS)?;
    let write = |text: &str| Line::call("write", json!({ "path": "leap.sh", "content": text }));
    let model = Scripted::new(vec![
        write(WRONG),
        Line::say("Done. Every fourth year is a leap year."),
        write(RIGHT).after("FAILED: 1900"),
        Line::say("Done. I had forgotten the centuries."),
        write(RIGHT).after("Go on with it"),
        Line::say("Done."),
    ]);

    stage.scene("The model says that it is done, and the check decides");
    let flags = ["--yolo", "--goal", GOAL, "--check", "bash test.sh"];
    let mut agent = stage.agent(&model, &flags)?;
    agent.run_turn()?;
    stage.command(&mut agent, "/goal")?;

    stage.scene("The same run, as if the process had died after the first check");
    let path = agent.session().path().to_path_buf();
    let is_check = |event: &Event| matches!(event, Event::GoalCheck(_));
    let lines = 1 + agent.events().iter().position(is_check).unwrap_or_default();
    drop(agent);
    let text = fs::read_to_string(&path).map_err(stage::trouble)?;
    fs::write(&path, text.split_inclusive('\n').take(lines).collect::<String>())
        .map_err(stage::trouble)?;
    stage.write("leap.sh", WRONG)?;
    let mut agent = stage.agent(&model, &["--yolo", "--continue"])?;
    stage.command(&mut agent, "/goal")?;
    stage.confirm(!agent.inbox().wants_answer(), "nothing from the log runs unasked")?;
    stage.command(&mut agent, "/goal resume")?;
    agent.run_turn()?;
    Ok(model.finish()?)
}
