use super::{Check, Stage, bash};
use crate::request::Request;
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "The prompt",
    text: "6-prompt.md",
    chapter: "s07_prompt_assembly",
    checks: &[
        Check { section: "Project instructions", run: instructions },
        Check { section: "Each request extends the last", run: extension },
    ],
};

fn instructions(scene: &mut Scene) -> Verdict {
    scene.begin(&["Say hello."])?.expect_system_prompt()?;
    scene.finish()?;

    let rule = |number| format!("Rule {number}: the café's \"vendor\" folder is {{not}} yours.\n");
    let rules: String = (1..=100).map(rule).collect();
    scene.write("AGENTS.md", &rules)?;
    let request = scene.begin(&["Say hello."])?;
    for line in rules.lines() {
        let what = format!("a `system` message with this line of AGENTS.md: {line:?}");
        expect(request.has("system", line), &what)?;
    }
    scene.finish()
}

fn extension(scene: &mut Scene) -> Verdict {
    scene.write("AGENTS.md", "Run the tests with ./verify.\n")?;
    let mut last = scene.converse(&[], &["Make a file.", "Thank you."])?;
    // A long result comes early, for a program that shortens the old ones. Then the files, the
    // instructions and the clock all change, to catch a prompt that shows any of them.
    for command in ["seq 1000", "touch made.txt; echo 'Be brief.' >> AGENTS.md", "sleep 1", "ls"] {
        let request = scene.step(&[bash(command)])?.request;
        extends(&request, &last)?;
        last = request;
    }
    scene.say("I have made it.");
    extends(&scene.request("a request for the second line")?, &last)?;
    scene.finish()
}

fn extends(request: &Request, last: &Request) -> Verdict {
    let same_tools = request.body["tools"] == last.body["tools"];
    expect(same_tools, "the same `tools` as in the request before, in the same order")?;
    for (index, before) in last.messages.iter().enumerate() {
        let now = request.messages.get(index);
        if now != Some(before) {
            let now = now.map_or("", |message| &message.text);
            let same = before.text.chars().zip(now.chars()).take_while(|(a, b)| a == b).count();
            let near = |text: &str| -> String {
                text.chars().skip(same.saturating_sub(30)).take(60).collect()
            };
            return Err(format!(
                "messages[{index}] to be as in the request before. It had {:?}, and now has {:?}",
                near(&before.text),
                near(now)
            ));
        }
    }
    Ok(())
}
