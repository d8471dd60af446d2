use super::{Check, Stage, bash};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "The loop",
    text: "2-loop.md",
    chapter: "s02_tool_use",
    checks: &[
        Check { section: "Offer a tool", run: offer },
        Check { section: "Run the calls", run: run_calls },
        Check { section: "A budget of steps", run: budget },
    ],
};

fn offer(scene: &mut Scene) -> Verdict {
    scene.begin(&["Say hello."])?.expect_tool("bash", &["command"])?;
    scene.finish()
}

fn run_calls(scene: &mut Scene) -> Verdict {
    let task = "Make check.sh pass.";
    scene.write("check.sh", "cat VERSION || { echo 'no version yet' >&2; exit 1; }\n")?;
    scene.begin(&[task])?;
    let failure = scene.result_of(bash("bash check.sh"))?;
    expect(failure.contains("no version yet"), "the result to hold the command's standard error")?;

    let step = scene.step(&[bash("echo $((6 * 7)).0.1 > VERSION"), bash("bash check.sh")])?;
    scene.expect_file("VERSION", "42.0.1\n")?;
    expect(
        step.results[1].contains("42.0.1"),
        "the calls to run in order, and the second result to hold its standard output, 42.0.1",
    )?;
    expect(
        step.request.has("user", task) && step.request.has("tool", "no version yet"),
        "the task and the first step to be in the history still",
    )?;
    step.request.expect_tool("bash", &["command"])?;
    scene.finish()
}

fn budget(scene: &mut Scene) -> Verdict {
    scene.begin(&["--max-steps", "3", "Count for ever."])?;
    // Two calls, so that a count of calls is not taken for a count of requests.
    scene.step(&[bash("echo one"), bash("echo two")])?;
    scene.step(&[bash("echo three")])?;
    scene.ask(&[bash("echo four")]);
    scene.exits(3, "--max-steps 3 allows three requests, and the model has not finished")
}
