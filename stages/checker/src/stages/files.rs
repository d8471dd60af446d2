use serde_json::json;

use super::{Check, Stage, edit, read, write};
use crate::scene::{Scene, Verdict, call, expect};

pub const STAGE: Stage = Stage {
    title: "File tools",
    text: "3-files.md",
    chapter: "s03_tool_registry",
    checks: &[
        Check { section: "Three more tools", run: three_tools },
        Check { section: "An edit matches once", run: one_match },
        Check { section: "A bad call is a result", run: bad_calls },
    ],
};

const SETTINGS: &str = "name = lantern\nport = 80\nadmin_port = 80\n";

fn three_tools(scene: &mut Scene) -> Verdict {
    scene.write("settings.txt", SETTINGS)?;
    let request = scene.begin(&["Rename the project, and leave a note."])?;
    request.expect_tool("read", &["path"])?;
    request.expect_tool("write", &["path", "content"])?;
    request.expect_tool("edit", &["path", "old_text", "new_text"])?;

    let shown = scene.result_of(read("settings.txt"))?;
    expect(
        SETTINGS.lines().all(|line| shown.contains(line)),
        "each line of the file in the result",
    )?;
    scene.result_of(edit("settings.txt", "lantern", "beacon"))?;
    scene.expect_file("settings.txt", &SETTINGS.replace("lantern", "beacon"))?;
    for note in ["It's \"beacon\" now, at $0.\n", "Café.\n"] {
        scene.result_of(write("notes/today.txt", note))?;
        scene.expect_file("notes/today.txt", note)?;
    }
    scene.finish()
}

fn one_match(scene: &mut Scene) -> Verdict {
    scene.write("settings.txt", SETTINGS)?;
    scene.begin(&["Change the port."])?;
    scene.result_of(read("settings.txt"))?;
    for (old_text, how_often) in [("port = 80", "twice"), ("port = 443", "nowhere")] {
        let result = scene.result_of(edit("settings.txt", old_text, "port = 8080"))?;
        scene.expect_file("settings.txt", SETTINGS).map_err(|fault| {
            format!("no edit, since {old_text:?} occurs {how_often}. That means {fault}")
        })?;
        expect(!result.trim().is_empty(), "a result that says why nothing was edited")?;
    }
    scene.finish()
}

fn bad_calls(scene: &mut Scene) -> Verdict {
    scene.begin(&["Do your best."])?;
    for bad in [
        call("teleport", json!({ "to": "the moon" })),
        call("read", "{\"path\": \"cut off"),
        call("read", json!(["a list"])),
        call("write", json!({ "path": "half.txt" })),
        call("bash", json!({ "command": 7 })),
        read("missing.txt"),
    ] {
        let result = scene.result_of(bad)?;
        expect(!result.trim().is_empty(), "a result that says what was wrong with the call")?;
    }
    scene.expect_no_file("half.txt", "that call to `write` had no `content`")?;
    scene.finish()
}
