use super::{Check, Stage, bash};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "The log",
    text: "5-log.md",
    chapter: "s05_session_event_log",
    checks: &[
        Check { section: "Write it down and resume", run: resume },
        Check { section: "Killed in a call", run: crash },
    ],
};

fn resume(scene: &mut Scene) -> Verdict {
    let log = scene.path("../session.log").display().to_string();
    scene.write("name.txt", "lantern\n")?;
    scene.begin(&["--transcript", &log, "Find the name."])?;
    scene.result_of(bash("cat name.txt"))?;
    scene.say("I have found it.");
    scene.exits(0, "the model has answered without a call")?;
    expect(scene.path("../session.log").exists(), "a log at the path given by --transcript")?;

    // So that running the command again cannot pass for remembering its result.
    scene.write("name.txt", "beacon\n")?;
    let mut said =
        vec![("user", "Find the name."), ("tool", "lantern"), ("assistant", "I have found it.")];
    for (task, reply) in [("Spell it.", "It starts with an L."), ("Go on.", "It ends in N.")] {
        said.push(("user", task));
        scene.begin(&["--resume", &log, task])?.expect_in_order(&said)?;
        scene.say(reply);
        said.push(("assistant", reply));
        scene.exits(0, "the model has answered without a call")?;
    }
    Ok(())
}

fn crash(scene: &mut Scene) -> Verdict {
    let log = scene.path("../session.log").display().to_string();
    scene.write("bill.txt", "ten crowns\n")?;
    scene.begin(&["--transcript", &log, "Pay the bill."])?;
    scene.result_of(bash("cat bill.txt"))?;
    let ids =
        scene.ask(&[bash("echo paid >> ledger.txt; touch begun; sleep 30"), bash("touch late")]);
    scene.kill_at("begun")?;

    let mut said = vec![("user", "Pay the bill."), ("tool", "ten crowns")];
    for task in ["Where were we?", "Go on."] {
        let request = scene.begin(&["--resume", &log, task]);
        let once = "no call to be run again on resuming. That means";
        scene.expect_file("ledger.txt", "paid\n").map_err(|fault| format!("{once} {fault}"))?;
        scene.expect_no_file("late", "resuming runs no call from the log")?;
        let request = request?;
        said.push(("user", task));
        request.expect_in_order(&said)?;
        for id in &ids {
            let what =
                format!("the call `{id}` in the history, with a result that tells of the crash");
            expect(request.result(id).is_some_and(|text| !text.trim().is_empty()), &what)?;
        }
        scene.finish()?;
    }
    Ok(())
}
