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
[ -f VERSION ] || { echo 'the version is missing'; exit 1; }
[ -f NEWS ] || { echo 'the news is missing' >&2; exit 2; }
";

fn until_it_passes(scene: &mut Scene) -> Verdict {
    scene.write("check.sh", CHECK)?;
    let request = scene.begin(&["--goal", GOAL, "--check", "bash check.sh"])?;
    expect(request.has("user", GOAL), "a `user` message with the goal")?;
    for (complaint, file) in
        [("the version is missing", "VERSION"), ("the news is missing", "NEWS")]
    {
        let claim = format!("It is ready, even without {file}.");
        scene.say(&claim);
        let request = scene.request("another round, since the check fails")?;
        request.expect_in_order(&[("user", GOAL), ("assistant", &claim), ("user", complaint)])?;
        scene.result_of(bash(&format!("touch {file}")))?;
    }
    scene.say("I doubt that it is ready.");
    scene.exits(0, "the check passes")
}

fn budget(scene: &mut Scene) -> Verdict {
    scene.write("check.sh", CHECK)?;
    scene.begin(&["--goal", GOAL, "--check", "bash check.sh", "--max-rounds", "2"])?;
    scene.result_of(bash("touch VERSION"))?;
    scene.say("It is ready.");
    scene.request("a second round, since the check fails")?;
    scene.result_of(bash("touch README"))?;
    scene.say("Now it is ready.");
    scene.exits(3, "the check still fails after the two rounds of --max-rounds 2")
}
