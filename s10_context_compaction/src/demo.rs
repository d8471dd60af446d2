//! A bug hunt that outgrows its window twice. The summaries keep one fact, and lose another.

pub mod stage;

use harness_llm::{Line, Message, Scripted};
use serde_json::json;

use crate::agent::{Agent, window};
use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::features::compaction::TRIGGER_PERCENT;
use crate::os::error::Error;
use crate::os::{text, ui};
use crate::session::event::Event;
use crate::session::projection;
use crate::session::usage::BYTES_PER_TOKEN;

const WINDOW: usize = 4_000;
/// How many characters of the chart stand for the whole window.
const CHART_WIDTH: usize = 40;

const FIRST_TASK: &str = "Checkout is down (ticket 4821). Find out why. Do not restart the server.";
const SECOND_TASK: &str = "Fix it, and draft a commit message that names the ticket.";
const KEPT: &str = "Do not restart the server";
const LOST: &str = "4821";

const FIRST_SUMMARY: &str = "Checkout is down (ticket 4821). Do not restart the server.\n\
    access.log has a 504 for each checkout, and app.log says that no database\n\
    connection is free. config.toml has pool_size = 2.";
const SECOND_SUMMARY: &str = "Checkout failed because release 140 cut pool_size from 20 to 2.\n\
    I set it back in config.toml, and have yet to see test.sh pass.\n\
    Do not restart the server.";

const CONFIG: &str = r#"[database]
url = "postgres://shop@localhost/shop"
pool_size = 2
wait_seconds = 30

[server]
listen = "127.0.0.1:8080"
workers = 16
access_log = "access.log"
error_log = "app.log"

[checkout]
methods = ["card", "paypal", "invoice", "voucher", "transfer", "wallet"]
currencies = ["eur", "usd", "gbp", "jpy", "chf", "sek", "cad"]
reserve_stock_minutes = 15
free_shipping_from = 50
send_receipt = true
"#;

const TESTS: &str = r#"status=0 result=ok
grep -qx 'pool_size = 20' config.toml || status=1 result='FAILED: no free connection'
for method in card paypal invoice voucher transfer wallet; do
    for currency in eur usd gbp jpy chf sek cad; do
        echo "test checkout::pays_by_${method}_in_$currency ... $result"
    done
done
exit $status
"#;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    write_project(&stage)?;
    let model = script();
    let mut agent = stage.agent(&model, &["--yolo", "--context-window", &WINDOW.to_string()])?;

    stage.scene(&format!("Two turns in a window of {WINDOW} tokens"));
    stage.say(&mut agent, FIRST_TASK)?;
    stage.say(&mut agent, SECOND_TASK)?;

    stage.scene("Tokens in each step's request");
    draw_requests(&agent);

    stage.scene("What the model was sent at the last step");
    let mut messages = projection::derive_messages(agent.events());
    // The last one is its reply to that request.
    messages.pop();
    messages.iter().for_each(show);
    let last = model.bodies().pop().unwrap_or_default();
    stage.confirm(last.contains(KEPT), &format!("kept: \"{KEPT}\""))?;
    stage.confirm(!last.contains(LOST), &format!("lost: \"{LOST}\""))?;

    let first = replay::body(agent.events(), 1)?;
    let intact = model.bodies().first() == Some(&first) && first.contains(LOST);
    stage.confirm(intact, &format!("the log still rebuilds request 1, with \"{LOST}\" in it"))?;
    Ok(model.finish()?)
}

/// The long files are sized so that each turn passes the trigger just before its last step.
fn write_project(stage: &Stage) -> Result<(), Error> {
    let log = |count: usize, entry: &str| -> String {
        (0..count).map(|minute| format!("02:{minute:02}:07 {entry}\n")).collect()
    };
    stage.write("access.log", &log(50, "POST /checkout 504 Gateway Timeout 30.0s"))?;
    stage.write("app.log", &log(36, "ERROR checkout: no free database connection"))?;
    let mut releases = String::from("release 140: lower pool_size from 20 to 2\n");
    let chores = ["update the translations", "add new product photos", "update the dependencies"];
    for number in (1..140).rev() {
        releases += &format!("release {number}: {}\n", chores[number % chores.len()]);
    }
    stage.write("releases.txt", &releases)?;
    stage.write("config.toml", CONFIG)?;
    stage.write("test.sh", TESTS)
}

fn script() -> Scripted {
    let read = |path: &str| Line::call("read", json!({ "path": path }));
    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let fix = json!({
        "path": "config.toml", "old_text": "pool_size = 2", "new_text": "pool_size = 20"
    });
    let steps = vec![
        read("access.log"),
        read("app.log").after("504"),
        read("config.toml").after("no free database connection"),
        bash("head -n 47 releases.txt").after("pool_size = 2"),
        Line::say("Release 140 cut the pool of database connections from 20 to 2.")
            .after("release 140")
            .seeing(FIRST_SUMMARY)
            .seeing(FIRST_TASK)
            .not_seeing("Gateway Timeout"),
        bash("bash test.sh"),
        Line::call("edit", fix).after("exit code 1"),
        bash("bash test.sh"),
        Line::say(
            "The tests pass. As you asked, I have not restarted the server.\n\
             I need the ticket's number for the commit message. What is it?",
        )
        .after("exit code 0")
        .seeing(SECOND_TASK),
    ];
    let summaries = vec![
        Line::say(FIRST_SUMMARY).seeing("Gateway Timeout").not_seeing("release 140"),
        Line::say(SECOND_SUMMARY).seeing(FIRST_SUMMARY).seeing("release 140"),
    ];
    Scripted::new(steps).agent("You summarise", summaries)
}

/// A bar for each step's request, and for each request that a compaction replaced.
fn draw_requests(agent: &Agent) {
    let columns = |bytes: usize| (bytes * CHART_WIDTH).div_ceil(agent.config().window_bytes());
    let fixed = columns(window::measure(agent, &[]));
    let trigger = CHART_WIDTH * TRIGGER_PERCENT / 100;
    let draw = |step: usize, bytes: usize, note: &str| {
        let bar = "=".repeat(fixed) + &"#".repeat(columns(bytes) - fixed);
        let mut bar = format!("{bar:<trigger$}");
        bar.insert(trigger, '|');
        ui::line(format!("step {step} {:>5} {bar} {note}", bytes / BYTES_PER_TOKEN).trim_end());
    };

    ui::line(&format!("{:13}{:<trigger$}{TRIGGER_PERCENT}%", "", "= prompt, tools   # messages"));
    let events = agent.events();
    let mut step = 0;
    let mut note = "";
    for (position, event) in events.iter().enumerate() {
        match event {
            Event::StepStart {} => {
                step += 1;
                note = "";
            }
            Event::CompactionStart { .. } => {
                let unsent = projection::derive_messages(&events[..position]);
                draw(step, window::measure(agent, &unsent), "not sent");
            }
            Event::CompactionSummary(_) => note = "compacted",
            Event::RequestStart { bytes } => {
                let is_for_summary = matches!(events[position - 1], Event::CompactionStart { .. });
                if !is_for_summary {
                    draw(step, *bytes, note);
                }
            }
            _ => {}
        }
    }
}

fn show(message: &Message) {
    let (role, said) = match message {
        Message::Assistant(said) => match said.calls.first() {
            Some(call) => ("assistant", format!("calls {} {}", call.name, call.arguments)),
            None => ("assistant", said.text.clone()),
        },
        Message::ToolResult { text, .. } => ("tool", text::headline(text) + " ..."),
        _ => ("user", message.text().replace("\n\n", "\n")),
    };
    ui::line(&format!("{role:<10} {}", said.replace('\n', "\n           ")));
}
