use serde_json::json;

use super::{Check, Stage, bash, edit, expect_failure, read, write};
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

const SETTINGS: &str = "name = café\nport = 80\n  sizes = [1, 2] (or more?)\n\n";

fn three_tools(scene: &mut Scene) -> Verdict {
    let request = scene.begin(&["Rename the project, and leave a note."])?;
    request.expect_tool("bash", &["command"])?;
    request.expect_tool("read", &["path"])?;
    request.expect_tool("write", &["path", "content"])?;
    request.expect_tool("edit", &["path", "old_text", "new_text"])?;
    reads(scene)?;
    writes(scene)?;
    edits(scene)?;
    scene.finish()
}

fn reads(scene: &mut Scene) -> Verdict {
    let guests: String = (1..=300).map(|number| format!("guest {number} of the café\n")).collect();
    scene.write("lists/the guests.txt", &guests)?;
    let shown = scene.result_of(read("lists/the guests.txt"))?;
    for line in guests.lines() {
        expect(shown.contains(line), &format!("each line of the file in the result: {line:?}"))?;
    }
    Ok(())
}

fn writes(scene: &mut Scene) -> Verdict {
    for (path, content) in [
        ("notes/may/today.txt", "It's \"beacon\" now, at $0, in C:\\new.\n"),
        ("notes/may/today.txt", "  Café, and no line break"),
        ("empty.txt", ""),
    ] {
        let result = scene.result_of(write(path, content))?;
        scene.expect_file(path, content)?;
        expect(!result.trim().is_empty(), "a result that says what was written")?;
    }
    Ok(())
}

fn edits(scene: &mut Scene) -> Verdict {
    let mut text = SETTINGS.to_string();
    scene.write("settings.txt", &text)?;
    scene.result_of(read("settings.txt"))?;
    // The second means something else to a regular expression, and so does its replacement.
    for (old_text, new_text) in [
        ("café\nport = 80", "beacon\nport = 81"),
        (" [1, 2] (or more?)", r" $& $1 $$ \1 \n "),
        ("port = 81\n", ""),
    ] {
        let result = scene.result_of(edit("settings.txt", old_text, new_text))?;
        text = text.replace(old_text, new_text);
        scene.expect_file("settings.txt", &text)?;
        expect(!result.trim().is_empty(), "a result that says what was edited")?;
    }
    Ok(())
}

/// The call is the same each time and the file is not, so only the outcome can change the result.
fn one_match(scene: &mut Scene) -> Verdict {
    let change = edit("settings.txt", "= 80", "= 443");
    scene.begin(&["Change the port."])?;
    scene.result_of(write("settings.txt", "port = 80\n"))?;
    let success = scene.result_of(change.clone())?;
    scene.expect_file("settings.txt", "port = 443\n")?;
    for (text, how_often) in [
        ("port = 80\nadmin_port = 80\n", "twice"),
        ("port = 80, admin_port = 80\n", "twice in one line"),
        ("port = 22\n", "nowhere"),
    ] {
        scene.result_of(write("settings.txt", text))?;
        let result = scene.result_of(change.clone())?;
        scene.expect_file("settings.txt", text).map_err(|fault| {
            format!("no edit, since \"= 80\" occurs {how_often}. That means {fault}")
        })?;
        expect_failure(&result, &success, "why nothing was edited")?;
    }
    scene.finish()
}

fn bad_calls(scene: &mut Scene) -> Verdict {
    scene.begin(&["Do your best."])?;
    let good = [write("kept.txt", "draft"), edit("kept.txt", "draft", "kept"), bash("true")];
    let successes = scene.step(&good)?.results;
    for bad in [
        call("teleport", json!({ "command": "touch made.txt" })),
        call("write", "{\"path\": \"made.txt\", \"content\": \"cut o"),
        call("read", json!(["a list"])),
        call("read", "null"),
        call("write", json!({ "path": "made.txt" })),
        call("write", json!({ "path": "kept.txt", "content": ["a list"] })),
        call("edit", json!({ "path": "kept.txt", "old_text": "kept" })),
        call("edit", json!({ "path": "kept.txt", "old_text": "kept", "new_text": null })),
        call("bash", json!({ "command": 7 })),
        call("bash", json!({})),
        read("missing.txt"),
        read("."),
        edit("made.txt", "old", "new"),
    ] {
        let result = scene.result_of(bad)?;
        scene.expect_no_file("made.txt", "a bad call changes nothing")?;
        scene.expect_file("kept.txt", "kept")?;
        for success in &successes {
            expect_failure(&result, success, "what was wrong with the call")?;
        }
    }

    // No folder can be made while a file has its name.
    scene.write("box", "")?;
    let letter = write("box/letter.txt", "Hello.");
    let step = scene.step(&[letter.clone(), bash("rm box"), letter])?;
    scene
        .expect_file("box/letter.txt", "Hello.")
        .map_err(|fault| format!("the calls after a bad one to be run. That means {fault}"))?;
    expect_failure(&step.results[0], &step.results[2], "why nothing was written")?;
    scene.finish()
}
