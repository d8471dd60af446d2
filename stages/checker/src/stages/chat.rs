use super::{Check, Stage, expect_to_give_up};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "A conversation",
    text: "1-conversation.md",
    chapter: "s01_agent_loop",
    checks: &[
        Check { section: "One call", run: one_call },
        Check { section: "A history", run: history },
        Check { section: "When the server says no", run: server_error },
    ],
};

fn one_call(scene: &mut Scene) -> Verdict {
    let task = "Say \"café\" in German,\nand save it as C:\\notes.";
    let request = scene.begin(&[task])?;
    expect(request.has("user", task), &format!("a `user` message with the task: {task:?}"))?;
    request.expect_history(&[("user", task)])?;
    scene.finish()
}

fn history(scene: &mut Scene) -> Verdict {
    let turns = [
        ("My project is called lantern.", "Noted: it is lantern."),
        ("It is written in Rust.", "Noted.\nIt is in \"Rust\", like the café."),
        ("What do you know about it?", "Its name and its language."),
    ];
    scene.start_with_input(&[])?;
    let mut said = Vec::new();
    for (line, reply) in turns {
        scene.type_line(line);
        said.push(("user", line));
        let awaited = format!("a request for the line {line:?}, before any more input");
        scene.request(&awaited)?.expect_history(&said)?;
        scene.say(reply);
        said.push(("assistant", reply));
    }
    scene.end_input();
    scene.exits(0, "the input has ended")
}

fn server_error(scene: &mut Scene) -> Verdict {
    scene.begin(&["Say hello."])?;
    expect_to_give_up(scene, 400, None)
}
