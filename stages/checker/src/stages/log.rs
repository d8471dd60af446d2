use super::{Check, Stage, bash, expect_failure};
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
    let mut said = Vec::new();
    for (flag, task, name, reply) in [
        ("--transcript", "Find the name.", "lantern", "I have found it.\nIt suits a \"café\"."),
        ("--resume", "Look again.", "beacon", "It has changed."),
        ("--resume", "And now?", "candle", "It has changed again."),
    ] {
        // The file changes, so that running a command again cannot pass for remembering its result.
        scene.write("name.txt", name)?;
        said.push(("user", task));
        scene.begin(&[flag, &log, task])?.expect_history(&said)?;
        scene.result_of(bash("cat name.txt"))?;
        scene.finish_saying(reply)?;
        said.extend([("tool", name), ("assistant", reply)]);
        expect(scene.path("../session.log").exists(), "a log at the path given by --transcript")?;
    }
    Ok(())
}

fn crash(scene: &mut Scene) -> Verdict {
    killed_in_a_call(scene)?;
    killed_in_a_request(scene)
}

fn killed_in_a_call(scene: &mut Scene) -> Verdict {
    let log = scene.path("../session.log").display().to_string();
    scene.write("bill.txt", "ten crowns\n")?;
    scene.begin(&["--transcript", &log, "Pay the bill."])?;
    let success = scene.result_of(bash("true"))?;
    let pay = bash("echo paid >> ledger.txt; touch begun; sleep 30");
    let ids = scene.ask(&[bash("cat bill.txt"), pay, bash("touch late")]);
    let awaited = "the command to be run, and waited for";
    scene.wait_until(awaited, |scene| scene.path("begun").exists())?;
    scene.kill("while the second of those runs");

    let mut said = vec![("user", "Pay the bill."), ("tool", "ten crowns")];
    for task in ["Where were we?", "Go on."] {
        let request = scene.begin(&["--resume", &log, task]);
        let once = "no call to be run again on resuming. That means";
        scene.expect_file("ledger.txt", "paid\n").map_err(|fault| format!("{once} {fault}"))?;
        scene.expect_no_file("late", "resuming runs no call from the log")?;
        let request = request?;
        said.push(("user", task));
        request.expect_history(&said)?;
        for id in &ids[1..] {
            let result = request.result(id).ok_or(format!("the call `{id}` to be kept"))?;
            expect_failure(result, &success, "that the program stopped")?;
        }
        scene.finish()?;
    }
    Ok(())
}

fn killed_in_a_request(scene: &mut Scene) -> Verdict {
    let log = scene.path("../short.log").display().to_string();
    scene.begin(&["--transcript", &log, "Post the letter."])?;
    scene.kill("while it waits for the model");
    let request = scene.begin(&["--resume", &log, "Go on."])?;
    expect(request.has("user", "Post the letter."), "the task to be logged before it is sent")?;
    scene.finish()
}
