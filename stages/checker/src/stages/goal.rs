use super::{Check, Stage, bash};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "A goal",
    text: "9-goal.md",
    chapter: "s17_goal_loop",
    checks: &[
        Check { section: "The check decides", run: until_it_passes },
        Check { section: "A budget of rounds", run: budget },
    ],
};

const GOAL: &str = "The release is ready.";
const CHECK: &str = "\
[ -f VERSION ] || { echo 'the version is missing'; echo 'in the first test' >&2; exit 1; }
[ -f NEWS ] || { echo 'the news is missing'; echo 'in the second test' >&2; exit 2; }
echo 'no error' >&2
";

fn until_it_passes(scene: &mut Scene) -> Verdict {
    scene.write("check.sh", CHECK)?;
    let request = scene.begin(&["--goal", GOAL, "--check", "bash check.sh"])?;
    expect(request.has("user", GOAL), "a `user` message with the goal")?;
    for (file, output, errors) in [
        ("VERSION", "the version is missing", "in the first test"),
        ("NEWS", "the news is missing", "in the second test"),
    ] {
        let claim = format!("It is ready, even without {file}.");
        scene.say(&claim);
        let request = scene.request("another round, since the check fails")?;
        for printed in [output, errors] {
            request.expect_in_order(&[("user", GOAL), ("assistant", &claim), ("user", printed)])?;
        }
        scene.result_of(bash(&format!("touch {file}")))?;
    }
    scene.say("I doubt that it is ready.");
    scene.exits(0, "the check passes")?;

    // Only bash can run this check, and no flag allows a command.
    scene.begin_without_yolo(&["--goal", GOAL, "--check", "[[ -f NEWS ]] && true"])?;
    scene.say("It was ready before I began.");
    scene.exits(0, "the check needs no permission, and passes under `bash -c`")
}

fn budget(scene: &mut Scene) -> Verdict {
    let goal = ["--goal", GOAL, "--check", "test -f round-6"];
    scene.begin(&[&goal[..], &["--max-rounds", "2"]].concat())?;
    work(scene, 2)?;
    scene.exits(3, "the check still fails after the two rounds of --max-rounds 2")?;

    scene.begin(&goal)?;
    work(scene, 5)?;
    scene.exits(3, "the check still fails after five rounds")?;

    scene.begin(&[&goal[..], &["--max-rounds", "6"]].concat())?;
    work(scene, 6)?;
    scene.exits(0, "the check passes after the last round")
}

/// In round N the model makes the file `round-N`, and claims success.
fn work(scene: &mut Scene, rounds: usize) -> Verdict {
    for round in 1..=rounds {
        if round > 1 {
            scene.request(&format!("round {round} of {rounds}, since the check fails"))?;
        }
        scene.result_of(bash(&format!("touch round-{round}")))?;
        scene.say("It is ready.");
    }
    Ok(())
}
