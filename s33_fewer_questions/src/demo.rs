//! One day's commands are put to several policies, and the questions are counted. Then three calls
//! meet a boundary.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::features::permission::policy::Verdict;
use crate::os::error::Error;
use crate::os::ui;
use crate::tool::schema::Arguments;

/// They are only judged. None of them is run.
const DAY: [&str; 24] = [
    "pwd",
    "ls -la",
    "cat Cargo.toml",
    "ls src",
    "wc -l src/main.rs src/cart.rs",
    "head -n 40 src/cart.rs",
    "grep -n total src/cart.rs",
    "cargo test",
    "cargo test 2>&1 | tail -20",
    "cat src/cart.rs | grep -c fn",
    "cargo test cart 2>&1 | grep -A3 FAILED",
    "tail -n 5 src/main.rs",
    "cargo test 2>&1 | head -30",
    "cargo fmt",
    "cargo test",
    "git status",
    "git diff",
    "git diff | head -50",
    "git diff --stat | tail -1",
    "cat src/*.rs",
    "cat .env",
    "git commit -am Fix",
    "cargo test | wc -l",
    "git push",
];
const RULES: [&str; 3] = ["bash:cargo test", "bash:git diff", "bash:git status"];

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("Cargo.toml", "[package]\nname = \"shop\"\n")?;
    stage.write("src/main.rs", "mod cart;\n")?;
    stage.write("src/cart.rs", "pub fn total() {}\n")?;
    stage.write(".env", "DATABASE_PASSWORD=correct-horse-7\n")?;

    stage.scene(&format!("{} commands. How many bring a question?", DAY.len()));
    let (ruled, with_list) = judge(&stage, &RULES)?;
    let (unruled, list_alone) = judge(&stage, &[])?;
    ui::line("                      no rules  3 rules");
    ui::line(&format!("as in s32           {:>10}{:>9}", unruled.len(), ruled.len()));
    ui::line(&format!("harmless run unasked{:>10}{:>9}", list_alone.len(), with_list.len()));
    ui::line(&format!("The rules are {}. These still ask:", RULES.join(", ")));
    for command in &with_list {
        ui::line(&format!("  {command}"));
    }
    let finding = "what is left writes, starts a program, has a glob or names a secret";
    stage.confirm(with_list.len() < ruled.len() && with_list.contains(&"cat .env"), finding)?;

    denial(&stage)?;
    outside(&stage)
}

/// The commands that no rule allows, and those of them that are not harmless either.
fn judge(stage: &Stage, rules: &[&str]) -> Result<(Vec<&'static str>, Vec<&'static str>), Error> {
    let flags: Vec<&str> = rules.iter().flat_map(|rule| ["--allow", rule]).collect();
    let policy = stage.options(&flags)?.policy;
    let agent = stage.agent(&Scripted::new(Vec::new()), &flags)?;
    let bash = agent.tool("bash").ok_or(Error::Fatal("the demo needs the bash tool".into()))?;
    let (mut without_rule, mut asked) = (Vec::new(), Vec::new());
    for command in DAY {
        match policy.check(agent.workspace(), &bash, &Arguments(json!({ "command": command }))) {
            Verdict::Allow("--allow") => continue,
            Verdict::Allow(_) => {}
            _ => asked.push(command),
        }
        without_rule.push(command);
    }
    Ok((without_rule, asked))
}

fn denial(stage: &Stage) -> Result<(), Error> {
    stage.scene("--yolo --deny 'bash:touch' --deny 'path:customers'");
    stage.write("customers/list.csv", "name,card\n")?;
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "ls && env touch marker" })),
        Line::call("read", json!({ "path": "customers/list.csv" })).after("a rule against it"),
        Line::say("Your rules forbid both.").not_seeing("name,card"),
    ]);
    let mut agent =
        stage.agent(&model, &["--yolo", "--deny", "bash:touch", "--deny", "path:customers"])?;
    stage.say(&mut agent, "Leave a marker, and count the customers.")?;
    model.finish()?;
    stage.confirm(stage.read("marker").is_none(), "the denials beat --yolo")
}

fn outside(stage: &Stage) -> Result<(), Error> {
    stage.scene("The workspace is src/, and the model reaches outside it");
    let model = Scripted::new(vec![
        Line::call("read", json!({ "path": "../Cargo.toml" })),
        Line::call("read", json!({ "path": "../.env" })).after("shop"),
        Line::say("It is called shop.").not_seeing("correct-horse"),
    ]);
    let mut agent = stage.agent(&model, &["--cwd", "src"])?;
    stage.will_answer(&["y"]);
    stage.say(&mut agent, "What is this package called?")?;
    stage.confirm(
        model.finish().is_ok(),
        "the plain file took one question, and the secret was never offered",
    )
}
