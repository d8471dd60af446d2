//! The same sections, two workspaces, two prompts.

pub mod stage;

use harness_llm::{Line, Scripted};

use crate::agent::{Agent, prompt};
use crate::demo::stage::Stage;
use crate::features::prompt::report;
use crate::os::error::Error;
use crate::os::{text, ui};

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("empty/.git/HEAD", "")?;
    stage.write("shop/.git/HEAD", "")?;
    stage.write("shop/AGENTS.md", "Run the tests with `make test`.\n")?;
    stage.write("shop/web/AGENTS.md", "In web/, run the tests with `npm test`.\n")?;
    let model = Scripted::new(vec![Line::say("I would run `npm test`.").seeing("In web/")]);

    stage.scene("A project without instructions");
    let plain = stage.agent(&model, &["--cwd", "empty"])?;
    show_sections(&plain, &[]);

    stage.scene("A subfolder of a project that has them, with --plan");
    let mut agent = stage.agent(&model, &["--cwd", "shop/web", "--plan"])?;
    show_sections(&agent, &prompt::parts(&plain));

    stage.scene("The model is sent that prompt, and the report says what it costs");
    let before = agent.header();
    stage.say(&mut agent, "How would you test this?")?;
    ui::line(&report::report(&agent));
    stage.confirm(agent.header() == before, "the prompt is the same after the turn")?;
    Ok(model.finish()?)
}

/// A section that is among those `shown` already gets only its name.
fn show_sections(agent: &Agent, shown: &[(String, String)]) {
    for part in prompt::parts(agent) {
        let (name, words) = &part;
        if shown.contains(&part) {
            ui::line(&format!("[{name}] as above"));
            continue;
        }
        ui::line(&format!("[{name}]"));
        for mut rest in words.lines() {
            while !rest.is_empty() {
                let line = text::piece(rest, 100);
                ui::line(&format!("  {}", line.trim_end()));
                rest = &rest[line.len()..];
            }
        }
    }
}
