use super::{Check, Stage};
use crate::scene::{Event, Scene, Verdict, expect};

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

const MOST_TRIES: usize = 10;

fn one_call(scene: &mut Scene) -> Verdict {
    let task = "Say \"café\" in German.";
    let request = scene.begin(&[task])?;
    expect(request.has("user", task), &format!("a `user` message with the task: {task}"))?;
    scene.finish()
}

fn history(scene: &mut Scene) -> Verdict {
    let turns = [
        ("My project is called lantern.", "Noted: it is lantern."),
        ("It is written in Rust.", "Noted: it is in Rust."),
        ("What do you know about it?", "Its name and its language."),
    ];
    scene.start_with_input(&[], &turns.map(|(line, _)| format!("{line}\n")).concat())?;
    let mut said = Vec::new();
    for (line, reply) in turns {
        said.push(("user", line));
        scene.request(&format!("a request for the line {line:?}"))?.expect_in_order(&said)?;
        scene.say(reply);
        said.push(("assistant", reply));
    }
    scene.exits(0, "the input has ended")
}

fn server_error(scene: &mut Scene) -> Verdict {
    let awaited = "an exit with a status other than 0, since the server refused the request";
    scene.begin(&["Say hello."])?;
    for _ in 0..MOST_TRIES {
        scene.refuse("This request is refused on purpose.");
        if let Event::Exit(status) = scene.event(awaited)? {
            return expect(status.code().is_some_and(|code| code != 0), awaited);
        }
    }
    Err(format!("{awaited}, but your program has sent it over {MOST_TRIES} times"))
}
