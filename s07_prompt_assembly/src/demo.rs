//! The same sections, two workspaces, two prompts.

mod stage;

use harness_llm::{Line, Scripted};

use crate::agent::{Agent, prompt};
use crate::context;
use crate::demo::stage::Stage;
use crate::plumbing::error::Error;
use crate::plumbing::ui;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("empty/.git/HEAD", "")?;
    stage.write("shop/.git/HEAD", "")?;
    stage.write("shop/AGENTS.md", "Run the tests with `make test`.\n")?;
    stage.write("shop/web/AGENTS.md", "In web/, run the tests with `npm test`.\n")?;
    let model = Scripted::new(vec![Line::say("I would run `npm test`.").seeing("In web/")]);

    stage.scene("A project without instructions");
    show_sections(&stage.agent(&model, &["--cwd", "empty"])?);

    stage.scene("A subfolder of a project that has them, with --plan");
    let mut agent = stage.agent(&model, &["--cwd", "shop/web", "--plan"])?;
    show_sections(&agent);

    stage.scene("The model is sent that prompt, and the report says what it costs");
    let before = agent.header();
    stage.say(&mut agent, "How would you test this?")?;
    ui::line(&context::report(&agent));
    stage.confirm(agent.header() == before, "the prompt is the same after the turn")?;
    Ok(model.finish()?)
}

fn show_sections(agent: &Agent) {
    for (name, text) in prompt::parts(agent) {
        ui::line(&format!("[{name}]"));
        text.lines()
            .filter(|line| !line.is_empty())
            .for_each(|line| ui::line(&format!("  {line}")));
    }
}
