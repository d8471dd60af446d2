use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    Check, Stage, bash, expect_again, expect_bounded, expect_failure, expect_to_give_up, read,
};
use crate::request::Request;
use crate::scene::{Call, Event, Scene, Verdict, call, expect};

pub const STAGE: Stage = Stage {
    title: "Limits",
    text: "10-limits.md",
    chapter: "s02_tool_use",
    checks: &[
        Check { section: "Stop a command that hangs", run: timeout },
        Check { section: "Cut a long result", run: long_results },
        Check { section: "Try again", run: retries },
    ],
};

/// A server in small: it cannot be asked nicely to stop, and it has a child.
const SERVE: &str = "\
trap '' TERM
echo listening
exec 3> tether
sleep 100 &
touch begun
wait
touch finished
";

fn bash_within(command: &str, timeout_s: impl Into<Value>) -> Call {
    call("bash", json!({ "command": command, "timeout_s": timeout_s.into() }))
}

fn timeout(scene: &mut Scene) -> Verdict {
    let request = scene.begin(&["Start the server."])?;
    let schema = request.tool("bash").map_or(&Value::Null, |tool| &tool["parameters"]);
    let is_required = schema["required"].to_string().contains("timeout_s");
    let is_offered = schema["properties"]["timeout_s"].is_object() && !is_required;
    expect(is_offered, "`timeout_s` among the `properties` of `bash`, and not `required`")?;

    let result = scene.result_of(bash_within("touch ran", "soon"))?;
    scene.expect_no_file("ran", "a `timeout_s` that is not a number makes a bad call")?;
    expect_failure(&result, &scene.result_of(bash("true"))?, "what was wrong with the call")?;
    scene.result_of(bash_within("sleep 0.2; touch patient", 60))?;
    expect(scene.path("patient").exists(), "a command to have `timeout_s` seconds to finish")?;

    hang(scene)?;
    leave_a_child(scene)?;
    scene.result_of(bash("sleep 1.2; touch slow"))?;
    expect(scene.path("slow").exists(), "a command without `timeout_s` to have 120 seconds")?;
    scene.finish()
}

fn hang(scene: &mut Scene) -> Verdict {
    let tether = scene.tether("tether")?;
    scene.write("serve.sh", SERVE)?;
    let mut serve = bash_within(". ./serve.sh", 1);
    let mut result = scene.result_of(serve.clone())?;
    if !scene.path("begun").exists() {
        // On a busy machine, a second may be too short even to start.
        serve = bash_within(". ./serve.sh", 8);
        result = scene.result_of(serve.clone())?;
    }
    scene.expect_no_file("finished", "the command's time ran out")?;
    expect(result.contains("listening"), "the result to hold what was printed in time")?;
    scene.wait_until("the command's child to be killed with it", |_| tether.is_finished())?;

    // The same call prints the same, and ends in other ways.
    for ending in ["exit 0", "kill -KILL $$"] {
        scene.write("serve.sh", &format!("echo listening; {ending}\n"))?;
        let other = scene.result_of(serve.clone())?;
        let what = format!("a result that says that the time ran out, unlike that of `{ending}`");
        expect(result != other, &what)?;
    }
    Ok(())
}

fn leave_a_child(scene: &mut Scene) -> Verdict {
    let tether = scene.tether("leash")?;
    let result = scene.result_of(bash("exec 3> leash; sleep 100 & echo $((6 * 7))"));
    let result = result.map_err(|fault| format!("no wait for a background job, and so {fault}"))?;
    expect(result.contains("42"), "the result to hold what the command printed")?;
    scene.wait_until("what the command left behind to be killed", |_| tether.is_finished())
}

fn long_results(scene: &mut Scene) -> Verdict {
    let request = scene.begin(&["Build it."])?;
    let lines = |count: usize| "one of very many lines, all alike\n".repeat(count);
    let print = |scene: &mut Scene, middle: &str, command: &str| {
        scene.write("output.txt", &format!("the first line\n{middle}the last line\n"))?;
        scene.result_of(bash(command))
    };
    let result = print(scene, &lines(800), "cat output.txt")?;
    expect(result.contains(&lines(800)), "a result of under 30,000 bytes to stay whole")?;

    let failing = "cat output.txt; cat output.txt >&2; exit $((6 * 7 + 5))";
    let long = print(scene, &lines(2000), failing)?;
    expect_bounded(&long)?;
    for part in ["the first line", "the last line", "47"] {
        let what = format!("the start, the end and the exit status to be kept, but not {part:?}");
        expect(long.contains(part), &what)?;
    }
    let longer = print(scene, &lines(6000), failing)?;
    expect(long != longer, "a note of how many bytes were left out")?;

    if request.offers("read") {
        let shown = scene.result_of(read("output.txt"))?;
        expect_bounded(&shown)?;
        expect(shown.contains("the first line"), "`read` to give the start of a long file")?;
    }
    scene.finish()?;

    // Each has four bytes, so wherever the cuts fall, one of these two has them inside a character.
    scene.begin(&["Count the birds."])?;
    for edge in ["", "a"] {
        let birds = format!("{edge}{}{edge}", "🐦".repeat(10_000));
        let result = print(scene, &birds, "cat output.txt")?;
        expect_bounded(&result)?;
        expect(result.contains('🐦'), "a result that is cut between characters, and not lost")?;
    }
    scene.finish()
}

fn retries(scene: &mut Scene) -> Verdict {
    scene.begin(&["Say hello."])?;
    scene.refuse(400, None);
    let awaited = "an exit, since a request that got status 400 would only get it again";
    expect(matches!(scene.event(awaited)?, Event::Exit(_)), awaited)?;

    scene.begin(&["Say hello."])?;
    expect_to_give_up(scene, 503, Some(0))?;

    let request = scene.begin(&["Pay the bill."])?;
    for status in [429, 500, 502] {
        refuse_and_wait(scene, &request, status, Some(0), Duration::ZERO)?;
    }
    // Each request has tries of its own.
    let request = scene.step(&[bash("echo paid >> ledger.txt")])?.request;
    refuse_and_wait(scene, &request, 503, None, Duration::from_millis(350))?;
    refuse_and_wait(scene, &request, 529, None, Duration::from_millis(700))?;
    scene.expect_file("ledger.txt", "paid\n")?;
    let request = scene.step(&[bash("true")])?.request;
    refuse_and_wait(scene, &request, 429, Some(1), Duration::from_millis(950))?;
    scene.finish()
}

/// `least` is a little under what the text asks for.
fn refuse_and_wait(
    scene: &mut Scene,
    request: &Request,
    status: u16,
    retry_after_s: Option<u64>,
    least: Duration,
) -> Verdict {
    let refused = Instant::now();
    scene.refuse(status, retry_after_s);
    expect_again(scene, request, &format!("status {status} may pass"))?;
    let waited = refused.elapsed();
    expect(waited >= least, &format!("a longer wait before trying again than {waited:.1?}"))
}
