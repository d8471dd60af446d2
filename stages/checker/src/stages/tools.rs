use serde_json::json;

use super::{Check, Stage, bash};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "The loop",
    text: "2-loop.md",
    chapter: "s02_tool_use",
    checks: &[
        Check { section: "Offer a tool", run: offer },
        Check { section: "Run the calls", run: run_calls },
        Check { section: "What a result holds", run: results },
        Check { section: "A budget of steps", run: budget },
    ],
};

fn offer(scene: &mut Scene) -> Verdict {
    scene.begin(&["Say hello."])?.expect_tool("bash", &["command"])?;
    scene.finish()
}

fn run_calls(scene: &mut Scene) -> Verdict {
    let (task, remark) = ("Set the version.", "First I will look around.");
    scene.write("name.txt", "lantern\n")?;
    scene.begin(&[task])?;
    let step = scene.step_saying(remark, &[bash("cat name.txt")])?;
    let what = "the command to run in the current folder, and the result to hold its output";
    expect(step.results[0].contains("lantern"), what)?;

    // The pause lets the last command win, if the three are started together.
    let slow = "sleep 0.2; echo $((6 * 7)).0.1 >> VERSION";
    let step = scene.step(&[bash("false"), bash(slow), bash("cat VERSION")])?;
    let what = "the calls to run one at a time, in order, so that the last result holds 42.0.1";
    expect(step.results[2].contains("42.0.1"), what)?;
    scene.expect_file("VERSION", "42.0.1\n")?;
    step.request.expect_history(&[("user", task), ("assistant", remark), ("tool", "lantern")])?;
    step.request.expect_tool("bash", &["command"])?;

    let result = scene.result_of(bash("cat <(echo {7..9})"))?;
    expect(result.contains("7 8 9"), "the command to be run by `bash -c`, and not by `sh`")?;
    scene.reply(json!({ "role": "assistant", "content": "Done.", "tool_calls": [] }));
    scene.exits(0, "an empty `tool_calls` holds no call")
}

fn results(scene: &mut Scene) -> Verdict {
    scene.write("build.sh", "echo compiled; echo 'one warning' >&2; exit $(cat status.txt)\n")?;
    scene.converse(&["Build it."], &["This line is not for a command."])?;
    for status in ["0", "37"] {
        scene.write("status.txt", status)?;
        let result = scene.result_of(bash("bash build.sh"))?;
        let what = format!("the result of a command that exits with {status} to hold its");
        expect(result.contains("compiled"), &format!("{what} standard output"))?;
        expect(result.contains("one warning"), &format!("{what} standard error"))?;
        expect(status == "0" || result.contains(status), &format!("{what} exit status"))?;
    }
    let result = scene.result_of(bash("cat"))?;
    let what = "a command to get no standard input, but `cat` has read your program's";
    expect(!result.contains("not for a command"), what)?;
    scene.result_of(bash(r"printf 'not UTF-8: \377\n'"))?;
    // Each is more than a pipe holds, so the command blocks unless both are being read.
    scene.result_of(bash("printf '%070000d' 0 >&2; printf '%070000d' 0"))?;
    scene.finish()
}

fn budget(scene: &mut Scene) -> Verdict {
    budget_of_a_task(scene)?;
    budget_in_a_conversation(scene)?;
    default_budget(scene)
}

fn budget_of_a_task(scene: &mut Scene) -> Verdict {
    scene.begin(&["--max-steps", "3", "Count for ever."])?;
    // Two calls, so that a count of calls is not taken for a count of requests.
    scene.step(&[bash("echo one"), bash("echo two")])?;
    scene.step(&[bash("echo three")])?;
    scene.ask(&[bash("echo four")]);
    scene.exits(3, "--max-steps 3 allows three requests, and the model has not finished")?;

    scene.begin(&["--max-steps", "2", "Count to one."])?;
    scene.result_of(bash("echo one"))?;
    scene.say("One.");
    scene.exits(0, "the model has finished with the last request that --max-steps 2 allows")
}

fn budget_in_a_conversation(scene: &mut Scene) -> Verdict {
    scene.converse(&["--max-steps", "2"], &["Count for ever.", "Count once more."])?;
    scene.result_of(bash("echo one"))?;
    scene.ask(&[bash("touch counted")]);
    let request = scene.request("a request for the second line, which has a budget of its own")?;
    expect(request.has("user", "once more"), "the second line, since the first has had two steps")?;
    expect(scene.path("counted").exists(), "the calls of a turn's last step to be run")?;
    scene.result_of(bash("echo three"))?;
    scene.say("I have counted.");
    scene.exits(0, "the input has ended")
}

fn default_budget(scene: &mut Scene) -> Verdict {
    scene.begin(&["Count to twenty."])?;
    for number in 1..20 {
        let step = scene.step(&[bash(&format!("echo 'number {number}.'"))]);
        let step = step.map_err(|fault| format!("20 steps without --max-steps, and so {fault}"))?;
        step.request.expect_history(&[("user", "Count to twenty."), ("tool", "number 1.")])?;
    }
    scene.finish()
}
