use std::{env, fs};

use serde_json::{Value, json};

use super::{Check, Stage, bash, expect_bounded, expect_failure, spawn_agent};
use crate::mcp_server::{self, BELL, FLAG, REFUSAL, SHELF, STARTED, TOTAL, TWO_WORDS};
use crate::request::Request;
use crate::scene::{Call, Scene, Verdict, call, expect};

pub const STAGE: Stage = Stage {
    title: "An MCP server",
    text: "12-mcp.md",
    chapter: "s27_mcp",
    checks: &[
        Check { section: "Start the servers", run: start },
        Check { section: "Offer their tools", run: offer },
        Check { section: "Pass a call on", run: calls },
        Check { section: "When a call fails", run: failures },
        Check { section: "Ask before a call", run: permissions },
    ],
};

const TASK: &str = "Take stock.";
/// Each server's name, and what its `look__up` finds. One name starts with the other.
const SERVERS: [(&str, &str); 2] = [("shop", "lanterns"), ("shop2", "candles")];

fn configuration(scene: &Scene) -> Result<Value, String> {
    let program = env::current_exe().map_err(|error| format!("the check's own path: {error}"))?;
    let mut servers = json!({});
    for (name, shelf) in SERVERS {
        servers[name] = json!({
            "command": program.to_string_lossy(),
            "args": [FLAG, scene.path("..").to_string_lossy(), TWO_WORDS],
            "env": { SHELF: shelf },
        });
    }
    Ok(json!({ "mcpServers": servers }))
}

fn begin(scene: &mut Scene) -> Result<Request, String> {
    scene.write(".mcp.json", &configuration(scene)?.to_string())?;
    scene.begin(&["--trust", TASK])
}

fn add(tool: &'static str, numbers: &[i64]) -> Call {
    call(tool, json!({ "numbers": numbers }))
}

fn start(scene: &mut Scene) -> Verdict {
    // There is no file yet.
    scene.begin(&["--trust", TASK])?;
    scene.finish()?;

    // Two that do not start come first: one is not there, and one ends without a word.
    let mut servers = json!({
        "absent": { "command": scene.path("no-such-program").to_string_lossy() },
        "mute": { "command": "true" },
    });
    for (name, _) in SERVERS {
        servers[name] = configuration(scene)?["mcpServers"][name].take();
    }
    scene.write(".mcp.json", &json!({ "mcpServers": servers }).to_string())?;
    scene.begin(&[TASK])?;
    scene.finish()?;
    let has_started = scene.path(&format!("../{STARTED}")).exists();
    expect(!has_started, "no server to be started without --trust, even with --yolo")?;

    scene.begin(&["--trust", TASK])?;
    for (name, shelf) in SERVERS {
        let what = format!("the server `{name}` to get `initialize` before the first request");
        expect(scene.path("..").join(mcp_server::greeted(shelf)).exists(), &what)?;
        // A notification has no answer, so it may still be on its way.
        let ready = scene.path("..").join(mcp_server::ready(shelf));
        let awaited = format!("the server `{name}` to get `notifications/initialized`");
        scene.wait_until(&awaited, |_| ready.exists())?;
    }
    scene.finish()
}

fn offer(scene: &mut Scene) -> Verdict {
    let request = begin(scene)?;
    request.expect_tool("bash", &["command"])?;
    for (server, _) in SERVERS {
        for listed in mcp_server::tools() {
            let name = format!("mcp__{server}__{}", listed["name"].as_str().unwrap_or_default());
            let tool = request.tool(&name).ok_or(format!("a tool `{name}` among the `tools`"))?;
            let description = listed["description"].as_str().unwrap_or_default();
            let what = format!("`{name}` to have the server's `description`");
            expect(tool["description"].to_string().contains(description), &what)?;
            for key in ["type", "properties", "required"] {
                let given = &listed["inputSchema"][key];
                let what = format!("the server's `inputSchema` as the `parameters` of `{name}`");
                expect(given.is_null() || tool["parameters"][key] == *given, &what)?;
            }
        }
    }

    scene.ask(&[spawn_agent("explorer", "Look around.")]);
    let explorer = scene.request("the subagent's first request")?;
    expect(!explorer.offers("mcp__shop__add"), "a subagent not to be offered a server's tools")?;
    scene.say("There is a shop.");
    scene.request("the lead's next request")?;
    scene.finish()
}

fn calls(scene: &mut Scene) -> Verdict {
    begin(scene)?;
    let result = scene.result_of(add("mcp__shop__add", &[40, 2]))?;
    expect(result.contains("The total is 42"), "the server's text in the result: The total is 42")?;
    let result = scene.result_of(add("mcp__shop__add", &[8]))?;
    expect(result.contains("The total is 50"), "one server for the whole run, with a total of 50")?;

    for (tool, shelf) in [("mcp__shop2__look__up", "candles"), ("mcp__shop__look__up", "lanterns")]
    {
        let result = scene.result_of(call(tool, json!({})))?;
        for text in [shelf, "and a \"café\" menu"] {
            let what = format!("each text of that server's answer in the result: {text:?}");
            expect(result.contains(text), &what)?;
        }
    }
    let poem = scene.result_of(call("mcp__shop__recite", json!({})))?;
    expect(poem.contains("A heron stood"), "the start of the server's long text in the result")?;
    expect_bounded(&poem)?;
    scene.finish()
}

fn failures(scene: &mut Scene) -> Verdict {
    begin(scene)?;
    // The server gives the same text both times, and `isError` only the second time.
    let success = scene.result_of(call("mcp__shop__ring", json!({})))?;
    let failure = scene.result_of(call("mcp__shop__ring", json!({})))?;
    expect(failure.contains(BELL), "the server's text in the result, even with `isError`")?;
    expect_failure(&failure, &success, "that the tool failed")?;

    let result = scene.result_of(call("mcp__shop__open_cellar", json!({})))?;
    expect(result.contains(REFUSAL), "the `message` of the server's `error` in the result")?;

    let nothing = scene.result_of(bash("true"))?;
    let result = scene.result_of(call("mcp__shop__leave", json!({})))?;
    expect_failure(&result, &nothing, "that the server has ended")?;
    let step = scene.step(&[add("mcp__shop__add", &[1]), add("mcp__shop2__add", &[7])])?;
    expect(step.results[1].contains("The total is 7"), "the other server to go on working")?;
    scene.finish()
}

fn permissions(scene: &mut Scene) -> Verdict {
    scene.write(".mcp.json", &configuration(scene)?.to_string())?;
    let total = format!("../{TOTAL}");
    for (rule, covers_add, covers_ring) in
        [("bash", false, false), ("mcp__shop__add", true, false), ("mcp__shop", true, true)]
    {
        scene.write(&total, "0")?;
        scene.begin_without_yolo(&["--trust", "--allow", rule, TASK])?;
        let ring = call("mcp__shop__ring", json!({}));
        let step =
            scene.step(&[add("mcp__shop__add", &[5]), ring, add("mcp__shop2__add", &[7])])?;
        let reached = fs::read_to_string(scene.path(&total)).unwrap_or_default();
        expect_covers(rule, "mcp__shop2__add", false, reached == "7")?;
        expect_covers(rule, "mcp__shop__add", covers_add, reached == "5")?;
        expect_covers(rule, "mcp__shop__ring", covers_ring, step.results[1].contains(BELL))?;
        scene.finish()?;
    }
    Ok(())
}

fn expect_covers(rule: &str, tool: &str, is_covered: bool, has_run: bool) -> Verdict {
    let verb = if is_covered { "allowed" } else { "denied" };
    expect(has_run == is_covered, &format!("`{tool}` to be {verb} with --allow {rule}"))
}
