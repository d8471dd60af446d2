//! The whole harness on one job: find out why the tests fail, and fix them.

mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::plumbing::error::{Error, Status};

const PRICE: &str = "# The total for a quantity at a price.\ntotal() { echo $(($1 + $2)); }\n";
const TEST: &str = r#". ./price.sh
got=$(total 3 4)
[ "$got" = 12 ] || { echo "FAILED: 3 at 4 each: expected 12, got $got"; exit 1; }
echo "1 test passed"
"#;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("price.sh", PRICE)?;
    stage.write("test.sh", TEST)?;
    stage.write("AGENTS.md", "Run the tests with `bash test.sh`.\n")?;
    stage.commit_all()?;
    let test = || Line::call("bash", json!({ "command": "bash test.sh" }));
    let edit = json!({ "path": "price.sh", "old_text": "$1 + $2", "new_text": "$1 * $2" });
    let model = Scripted::new(vec![
        test().seeing("Run the tests with"),
        Line::call("grep", json!({ "pattern": "total\\(\\)" })).after("expected 12, got 7"),
        Line::call("read", json!({ "path": "price.sh" })).after("price.sh:2"),
        Line::call("edit", edit).after("$1 + $2"),
        test().after("Edited"),
        Line::say("`total` added where it should multiply. It is fixed.").after("1 test passed"),
    ]);

    stage.scene("s18 --yolo --goal '...' --check 'bash test.sh'");
    let goal = "Find out why the tests fail and fix them.";
    let mut agent = stage.agent(&model, &["--yolo", "--goal", goal, "--check", "bash test.sh"])?;
    let status = agent.run_turn()?.status();
    agent.close()?;
    stage.confirm(status == Status::Done, "the exit status would be 0")?;
    Ok(model.finish()?)
}
