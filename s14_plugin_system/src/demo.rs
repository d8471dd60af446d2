//! Three profiles, a new plugin that touches no other file, and an unload that leaves no trace.

mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::error::Error;
use crate::plugin::Plugin;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::{commands, ui};

pub fn run(debug: bool) -> Result<(), Error> {
    let stage = Stage::new(debug)?;
    let model = Scripted::new(vec![
        Line::call("count_words", json!({ "text": "to be or not" })).seeing("Never guess"),
        Line::say("Four words.").after("4"),
        Line::say("I cannot count them now.").not_seeing("Never guess").not_seeing("count_words"),
    ]);

    stage.scene("A profile is a list of plugins");
    for profile in ["minimal", "readonly", "full"] {
        let agent = stage.agent(&model, &["--profile", profile])?;
        ui::line(&format!("{profile:<9} {}", stage.tool_names(&agent)));
    }

    stage.scene("A new plugin, written in the demo's own file");
    let mut agent = stage.agent(&model, &["--profile", "minimal"])?;
    let before = (agent.header(), agent.harness.commands.snapshot().len());
    agent.harness.load(Plugin::new("words", words))?;
    stage.command(&mut agent, "/plugins")?;
    stage.say(&mut agent, "How many words are in 'to be or not'?")?;

    stage.scene("Unloaded, with no teardown written for it");
    stage.unload(&agent, "words")?;
    let after = (agent.header(), agent.harness.commands.snapshot().len());
    stage.confirm(after == before, "the prompt, the tools and the commands are as they were")?;
    stage.say(&mut agent, "And in 'that is the question'?")?;
    Ok(model.finish()?)
}

fn words(scope: &mut Scope) -> Result<(), String> {
    let count = |_: &mut Workspace, arguments: &Arguments| {
        Ok(arguments.text("text").split_whitespace().count().to_string().into())
    };
    let parameters = Schema::object().required("text", Schema::text("Any text"));
    scope.tool(Tool::new("count_words", "Counts words.", parameters, Access::Looks, count))?;
    scope.section(80, "words", Box::new(|_| Some("Never guess at a count.".into())))?;
    scope.command("words", "say what counts", commands::showing(|_| "Spaces part words.".into()))
}
