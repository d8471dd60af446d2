//! The bytes, both ways: every skill in every request, or a catalog and one skill on demand.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::prompt;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

const SKILLS: [(&str, &str); 3] = [
    ("migrate", "Use when: changing the database schema"),
    ("release", "Use when: publishing a new version"),
    ("translate", "Use when: adding a language"),
];

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let mut everything = String::new();
    for (name, description) in SKILLS {
        let rule = |number| {
            format!("{number}. A rule for the job of `{name}`, spelt out at some length.\n")
        };
        let body: String = (1..=100).map(rule).collect();
        let file = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
        stage.write(&format!("lazy/.agents/skills/{name}/SKILL.md"), &file)?;
        everything += &body;
    }
    stage.write("eager/AGENTS.md", &everything)?;
    stage.write("eager/.git/HEAD", "")?;
    stage.write("lazy/.git/HEAD", "")?;

    stage.scene("All three guides in AGENTS.md");
    let model = Scripted::new(vec![Line::say("Hello.").seeing("job of `translate`")]);
    stage.say(&mut stage.agent(&model, &["--cwd", "eager"])?, "Hello.")?;
    show_last_size(&model);

    stage.scene("The same three as skills");
    let model = Scripted::new(vec![
        Line::say("Hello.").seeing("release: Use when").not_seeing("job of"),
        Line::call("skill", json!({ "name": "release" })),
        Line::say("I will follow the release guide.")
            .after("job of `release`")
            .not_seeing("job of `migrate`"),
    ]);
    let mut agent = stage.agent(&model, &["--cwd", "lazy"])?;
    let (_, catalog) = prompt::parts(&agent).pop().unwrap_or_default();
    ui::line(&format!("-- the system prompt ends with:\n  {}", catalog.replace('\n', "\n  ")));
    stage.say(&mut agent, "Hello.")?;
    show_last_size(&model);
    stage.say(&mut agent, "Publish version 2.")?;
    show_last_size(&model);
    Ok(model.finish()?)
}

fn show_last_size(model: &Scripted) {
    let bytes = model.bodies().last().map_or(0, String::len);
    ui::line(&format!("-- the last request had {bytes} bytes"));
}
