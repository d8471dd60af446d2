//! The shell is swapped under running tools and jobs.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::Plugin;
use crate::workspace::seams::Shell;

const WATCHED: [&str; 5] = ["local-shell", "dry-shell", "bash", "declared", "undeclared"];

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let model = Scripted::new(vec![
        Line::call("bash_background", json!({ "command": "sleep 60" })),
        Line::say("It is running.").after("job 1"),
        Line::call("bash", json!({ "command": "touch marker" })).after("ended: stopped"),
        Line::say("The server was stopped, and this shell runs nothing.").after("dry run"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;

    stage.scene("Two plugins use the shell as they leave. Only one declares the need");
    stage.load(&agent, farewell("undeclared"))?;
    stage.load(&agent, farewell("declared").needing("shell"))?;
    stage.show_plugins(&agent, &WATCHED);
    stage.say(&mut agent, "Start the server.")?;

    stage.scene("The shell goes. Its dependents leave first, while it still works");
    stage.command(&mut agent, "/unload local-shell")?;
    stage.show_plugins(&agent, &WATCHED);
    ui::line(&format!("  tools: {}", stage.tool_names(&agent)));
    stage.command(&mut agent, "/unload undeclared")?;

    stage.scene("Another shell comes, and the dependents revive by themselves");
    stage.command(&mut agent, "/load dry-shell")?;
    stage.show_plugins(&agent, &WATCHED);
    stage.say(&mut agent, "Make a marker.")?;
    stage.confirm(stage.read("marker").is_none(), "the same bash tool reached the other shell")?;
    stage.command(&mut agent, "/unload declared")?;

    stage.scene("Two plugins that need each other");
    stage.load(&agent, Plugin::new("hen", |_| Ok(())).needing("egg").providing("chick"))?;
    stage.load(&agent, Plugin::new("nest", |_| Ok(())).needing("chick").providing("egg"))?;
    stage.show_plugins(&agent, &["hen", "nest"]);
    Ok(model.finish()?)
}

/// A plugin whose inverse looks for the shell.
fn farewell(name: &'static str) -> Plugin {
    Plugin::new(name, move |scope| {
        let services = scope.services().clone();
        scope.on_unload("a last command", move || match services.get::<dyn Shell>() {
            Ok(_) => ui::line(&format!("  (`{name}` leaves: the shell is still there)")),
            Err(_) => ui::line(&format!("  (`{name}` leaves: too late, the shell is gone)")),
        });
        Ok(())
    })
}
