//! Three profiles, a new plugin that touches no other file, and an unload that leaves no trace.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, command};
use crate::tool::Tool;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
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
    let before = (agent.header(), agent.commands().len());
    stage.load(&agent, Plugin::new("words", words))?;
    stage.command(&mut agent, "/plugins")?;
    stage.say(&mut agent, "How many words are in 'to be or not'?")?;

    stage.scene("Unloaded, with no teardown written for it");
    stage.unload(&agent, "words")?;
    let after = (agent.header(), agent.commands().len());
    stage.confirm(after == before, "the prompt, the tools and the commands are as they were")?;
    stage.say(&mut agent, "And in 'that is the question'?")?;
    Ok(model.finish()?)
}

fn words(scope: &mut Scope) -> Result<(), String> {
    let count = |_: &mut Workspace, arguments: &Arguments| {
        Ok(arguments.text("text").split_whitespace().count().to_string().into())
    };
    let parameters = Schema::object().required("text", Schema::text("Any text"));
    scope.add_tool(Tool::new("count_words", "Counts words.", parameters, Access::Looks, count))?;
    scope.add_text(80, "words", "Never guess at a count.")?;
    scope.add_command("words", "say what counts", command::showing(|_| "Spaces part words.".into()))
}
