use super::{Check, Stage, bash, edit, expect_failure, read, spawn_agent, write};
use crate::request::Request;
use crate::scene::{Scene, Verdict, expect};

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
    let id = scene.ask(&[spawn_agent(role, task)]).remove(0);
    let request = scene.request("the subagent's first request")?;
    expect(
        request.has("user", task),
        "the subagent's first request, with its task as a `user` message",
    )?;
    expect(!request.mentions(TASK), "none of the lead's history in the subagent's request")?;
    request.expect_system_prompt()?;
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
    let log = scene.path("../session.log").display().to_string();
    scene.write("guests.txt", "heron\nmagpie\n")?;
    scene.write("budget.txt", "ten crowns\n")?;
    let first = scene.begin(&["--transcript", &log, TASK])?;
    first.expect_tool("spawn_agent", &["role", "task"])?;
    scene.result_of(read("budget.txt"))?;

    let mut lead_said = vec![("user", TASK), ("tool", "ten crowns")];
    for (task, conclusion) in [("Count the guests.", "Two birds."), ("Count again.", "Still two.")]
    {
        let (id, child) = spawn(scene, "explorer", task)?;
        expect(
            !child.mentions("ten crowns"),
            "none of the lead's steps in the subagent's request",
        )?;
        expect(!child.mentions("magpie"), "a fresh history for each subagent")?;
        let shown = scene.step_saying("Let me peek.", &[read("guests.txt")])?.results.remove(0);
        expect(shown.contains("magpie"), "the file's text in the result of the subagent's `read`")?;
        let lead = conclude(scene, &id, conclusion)?;
        lead_said.push(("tool", conclusion));
        expect_only_the_leads(&lead, &lead_said)?;
        let same_tools = lead.body["tools"] == first.body["tools"];
        expect(same_tools, "the lead to have the same `tools` as before")?;
    }
    scene.finish()?;

    let resumed = scene.begin(&["--resume", &log, "Go on."])?;
    expect_only_the_leads(&resumed, &lead_said)?;
    scene.finish()
}

fn expect_only_the_leads(lead: &Request, said: &[(&str, &str)]) -> Verdict {
    let has_leaked = lead.mentions("magpie") || lead.mentions("peek") || lead.has("user", "Count");
    expect(!has_leaked, "none of the subagent's messages in the lead's history")?;
    lead.expect_history(said)
}

fn roles(scene: &mut Scene) -> Verdict {
    let changes = [
        read("menu.txt"),
        edit("menu.txt", "soup", "cake"),
        write("drinks.txt", "tea"),
        bash("touch ran"),
    ];
    scene.write("menu.txt", "soup")?;
    scene.begin(&[TASK])?;
    let (id, explorer) = spawn(scene, "explorer", "Look at the menu.")?;
    expect_offers(&explorer, "an explorer", &["read"])?;
    let refused = scene.step(&changes)?.results;
    let why = "an explorer cannot use a tool that it was not offered";
    scene.expect_no_file("drinks.txt", why)?;
    scene.expect_no_file("ran", why)?;
    scene.expect_file("menu.txt", "soup")?;
    expect_no_spawn(scene, "explorer", "a subagent cannot start another")?;
    conclude(scene, &id, "There is soup.")?;

    let (id, editor) = spawn(scene, "editor", "Change the menu.")?;
    expect_offers(&editor, "an editor", &["read", "write", "edit", "bash"])?;
    let done = scene.step(&changes)?.results;
    scene.expect_file("menu.txt", "cake")?;
    scene.expect_file("drinks.txt", "tea")?;
    scene.expect_file("ran", "")?;
    for change in 1..changes.len() {
        expect_failure(&refused[change], &done[change], "that an explorer has no such tool")?;
    }
    expect_no_spawn(scene, "editor", "a subagent cannot start another")?;
    conclude(scene, &id, "Now there is cake.")?;

    expect_no_spawn(scene, "wizard", "there is no such role")?;
    scene.finish()
}

fn expect_offers(request: &Request, who: &str, offered: &[&str]) -> Verdict {
    for tool in ["read", "write", "edit", "bash", "spawn_agent"] {
        if offered.contains(&tool) {
            expect(request.offers(tool), &format!("{who} to be offered `{tool}`"))?;
        } else {
            expect(!request.offers(tool), &format!("{who} not to be offered `{tool}`"))?;
        }
    }
    Ok(())
}

fn expect_no_spawn(scene: &mut Scene, role: &str, why: &str) -> Verdict {
    let id = scene.ask(&[spawn_agent(role, "Do it for me.")]).remove(0);
    let what = format!("a result that refuses `{id}`, since {why}");
    expect(scene.request(&what)?.result(&id).is_some_and(|text| !text.trim().is_empty()), &what)
}

fn permissions(scene: &mut Scene) -> Verdict {
    scene.begin_without_yolo(&["--allow", "bash:touch ok", TASK])?;
    let (id, _) = spawn(scene, "editor", "Write a menu.")?;
    scene.step(&[write("menu.txt", "cake"), bash("touch menu.txt"), bash("touch ok")])?;
    scene.expect_no_file("menu.txt", "a subagent may do no more than the lead")?;
    expect(scene.path("ok").exists(), "the lead's --allow to hold for its subagent too")?;
    conclude(scene, &id, "I was not allowed to.")?;
    scene.finish()
}
