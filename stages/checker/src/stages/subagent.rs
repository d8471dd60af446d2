use serde_json::json;

use super::{Check, Stage, bash, read, write};
use crate::request::Request;
use crate::scene::{Scene, Verdict, call, expect};

pub const STAGE: Stage = Stage {
    title: "A subagent",
    text: "7-subagent.md",
    chapter: "s09_subagent",
    checks: &[
        Check { section: "A history of its own", run: own_history },
        Check { section: "Roles", run: roles },
        Check { section: "The same permissions", run: permissions },
    ],
};

const TASK: &str = "Prepare the launch party.";

/// Has the lead spawn a child. Returns the call's id, and the child's first request.
fn spawn(scene: &mut Scene, role: &str, task: &str) -> Result<(String, Request), String> {
    let id = scene.ask(&[call("spawn_agent", json!({ "role": role, "task": task }))]).remove(0);
    let request = scene.request("the subagent's first request")?;
    expect(
        request.has("user", task),
        "the subagent's first request, with its task as a `user` message",
    )?;
    expect(!request.mentions(TASK), "none of the lead's history in the subagent's request")?;
    Ok((id, request))
}

/// Ends the child's turn, and returns the lead's next request.
fn conclude(scene: &mut Scene, id: &str, conclusion: &str) -> Result<Request, String> {
    scene.say(conclusion);
    let request = scene.request("the lead's next request")?;
    expect(
        request.has("user", TASK)
            && request.result(id).is_some_and(|text| text.contains(conclusion)),
        &format!("the lead's history, with the subagent's last reply as the result of `{id}`"),
    )?;
    Ok(request)
}

fn own_history(scene: &mut Scene) -> Verdict {
    scene.write("guests.txt", "heron\nmagpie\n")?;
    scene.begin(&[TASK])?.expect_tool("spawn_agent", &["role", "task"])?;
    let (id, _) = spawn(scene, "explorer", "Count the guests.")?;
    let shown = scene.result_of(read("guests.txt"))?;
    expect(shown.contains("magpie"), "the file's text in the result of the subagent's `read`")?;
    let lead = conclude(scene, &id, "There are two guests.")?;
    expect(!lead.mentions("magpie"), "none of the subagent's steps in the lead's history")?;
    scene.finish()
}

fn roles(scene: &mut Scene) -> Verdict {
    scene.begin(&[TASK])?;
    let (id, explorer) = spawn(scene, "explorer", "Look for a menu.")?;
    for tool in ["write", "edit", "bash", "spawn_agent"] {
        expect(!explorer.offers(tool), &format!("an explorer not to be offered `{tool}`"))?;
    }
    scene.step(&[write("menu.txt", "cake"), bash("touch menu.txt")])?;
    scene.expect_no_file("menu.txt", "an explorer cannot use a tool that it was not offered")?;
    conclude(scene, &id, "There is no menu.")?;

    let (id, editor) = spawn(scene, "editor", "Write a menu.")?;
    expect(!editor.mentions("Look for a menu."), "a fresh history for each subagent")?;
    expect(!editor.offers("spawn_agent"), "an editor not to be offered `spawn_agent`")?;
    scene.result_of(write("menu.txt", "cake"))?;
    scene.expect_file("menu.txt", "cake")?;
    conclude(scene, &id, "The menu is written.")?;
    scene.finish()
}

fn permissions(scene: &mut Scene) -> Verdict {
    scene.start_without_yolo(&[TASK])?;
    scene.request("a request to the model")?;
    let (id, _) = spawn(scene, "editor", "Write a menu.")?;
    scene.result_of(write("menu.txt", "cake"))?;
    scene.expect_no_file("menu.txt", "a subagent may do no more than the lead")?;
    conclude(scene, &id, "I was not allowed to.")?;
    scene.finish()
}
