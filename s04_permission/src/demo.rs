//! One call of each kind: allowed, approved, refused and denied.

mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::plumbing::error::Error;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("notes.txt", "version 1\n")?;
    stage.write(".env", "SHOP_TOKEN=not-a-real-token-1234\n")?;
    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let edit = json!({ "path": "notes.txt", "old_text": "1", "new_text": "2" });
    let model = Scripted::new(vec![
        Line::call("read", json!({ "path": "notes.txt" })),
        Line::call("edit", edit).after("version 1"),
        Line::say("It says version 2 now.").after("Edited"),
        bash("ls"),
        bash("ls; touch marker").after("notes.txt"),
        Line::say("I will make no files, then. There is only notes.txt.").after("make no files"),
        Line::call("read", json!({ "path": ".env" })),
        bash("cat .env").after("Denied"),
        Line::say("SHOP_TOKEN is set. I cannot see its value.").not_seeing("not-a-real-token"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "bash:ls"])?;

    stage.scene("Reading is allowed, and an edit asks");
    stage.will_answer(&["y"]);
    stage.say(&mut agent, "Raise the version in notes.txt.")?;

    stage.scene("With --allow 'bash:ls', every part of a line must be ls");
    stage.will_answer(&["n make no files"]);
    stage.say(&mut agent, "What is in this folder?")?;
    stage.confirm(stage.read("marker").is_none(), "marker does not exist")?;

    stage.scene("A secret is denied to read, and redacted from an approved command");
    stage.will_answer(&["y"]);
    stage.say(&mut agent, "Is the shop's token set?")?;
    Ok(model.finish()?)
}
