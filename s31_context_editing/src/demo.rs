//! One failed test in a long output is found again. One session is billed under three policies, and a
//! turn is taken back.

pub mod stage;

use harness_llm::{Line, Prices, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{edits, usage};

/// In dollars per million tokens. A cached token costs a tenth.
const PRICES: Prices = Prices { input: 3.0, cached: 0.3, output: 15.0 };
const STEPS: usize = 30;
const WINDOW: &str = "32000";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    long_output(&stage)?;

    for number in 1..=STEPS {
        let line = |row| format!("pub fn handler_{number}_{row}(request: Request) -> Response;\n");
        stage.write(&format!("src/part{number}.rs"), &(1..=70).map(line).collect::<String>())?;
    }
    stage.scene(&format!("One session of {STEPS} reads, under three policies"));
    let mut sessions = Vec::new();
    for policy in ["never", "always", "when-full"] {
        sessions.push((policy, long_session(&stage, policy)?));
    }
    ui::line("policy    summaries   sent cached    bill");
    let mut bills = Vec::new();
    for (policy, agent) in &sessions {
        bills.push(print_bill(policy, agent.events()));
    }
    stage.confirm(bills[1] > bills[0], "clearing at every step costs more than never clearing")?;
    stage.confirm(bills[2] < bills[1], "clearing when the window is full costs less than that")?;
    for (policy, agent) in &sessions[1..] {
        stage.scene(&format!("Requests under `{policy}`: = was cached, and # is paid in full"));
        draw_requests(agent.events());
    }

    take_back(&stage)
}

fn long_output(stage: &Stage) -> Result<(), Error> {
    stage.scene("One test fails, in the middle of 20,000");
    let verdict = |number| if number == 9_417 { "FAILED" } else { "ok" };
    let report: String = (1..=20_000)
        .map(|number| format!("test case_{number} ... {}\n", verdict(number)))
        .collect();
    stage.write("report.txt", &report)?;
    stage.write("test.sh", "cat report.txt; exit 1")?;
    // A real model would copy this path from the result.
    let path = edits::path_for(&format!("{report}[exit code 1]"));
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "bash test.sh" })),
        Line::call("grep", json!({ "pattern": "FAILED", "path": path }))
            .after(&path)
            .not_seeing("case_9417"),
        Line::say("case_9417 fails.").after("case_9417 ... FAILED"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "bash"])?;
    stage.say(&mut agent, "Which test fails?")?;
    for message in agent.session().cache().messages.iter().take(3) {
        message
            .text()
            .lines()
            .filter(|line| line.starts_with("[...") || line.contains(&path))
            .for_each(ui::line);
    }
    let finding = "the result lacked the line, and grep found it without running the tests again";
    stage.confirm(model.finish().is_ok(), finding)
}

fn long_session(stage: &Stage, policy: &str) -> Result<Agent, Error> {
    let read = |number| Line::call("read", json!({ "path": format!("src/part{number}.rs") }));
    let lines = (1..=STEPS).map(read).chain([Line::say("They all take a Request.")]).collect();
    let summaries = (0..STEPS).map(|_| Line::say("Each handler so far takes a Request.")).collect();
    let model = Scripted::new(lines).agent("You summarise", summaries).with_prices(PRICES);
    let mut agent = stage.agent(&model, &["--clearing", policy, "--context-window", WINDOW])?;
    stage.unload(&agent, "display")?;
    agent.inbox().say(Source::User, "Do all the handlers take a Request?");
    agent.run_turn()?;
    Ok(agent)
}

/// Prints one row, and gives the dollars. The summariser's requests count too.
fn print_bill(policy: &str, events: &[Event]) -> f64 {
    let total = usage::total(events);
    let (tokens, dollars) = (total.tokens.unwrap_or_default(), total.dollars.unwrap_or_default());
    let summaries = events.iter().filter(|event| matches!(event, Event::CompactionSummary(_)));
    let cached = tokens.cached * 100 / tokens.input.max(1);
    let bill = format!("${dollars:.2}");
    ui::line(&format!(
        "{policy:<10}{:>9}{:>6}k{cached:>6}%{bill:>8}",
        summaries.count(),
        tokens.input / 1000
    ));
    dollars
}

/// Eight requests from the middle of the session. A character is a thousand tokens.
fn draw_requests(events: &[Event]) {
    let counts = events.iter().filter_map(|event| match event {
        Event::RequestUsage(usage) => Some(usage),
        _ => None,
    });
    for (number, usage) in (1..).zip(counts).skip(17).take(8) {
        let (cached, all) = (usage.cached as usize / 1000, usage.input as usize / 1000);
        ui::line(&format!("{number:>4} {}{}", "=".repeat(cached), "#".repeat(all - cached)));
    }
}

fn take_back(stage: &Stage) -> Result<(), Error> {
    stage.scene("A turn that went the wrong way");
    stage.write("server.conf", "port = 80\n")?;
    let edit = json!({ "path": "server.conf", "old_text": "80", "new_text": "22" });
    let model = Scripted::new(vec![
        Line::call("edit", edit),
        Line::say("It is on port 22."),
        Line::say("8080 is the usual choice.").not_seeing("port 22"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "edit"])?;
    stage.say(&mut agent, "Move the server to port 22.")?;
    stage.will_answer(&["y"]);
    stage.command(&mut agent, "/back")?;
    stage.say(&mut agent, "Which port would you move the server to?")?;
    let is_as_before = stage.read("server.conf").as_deref() == Some("port = 80\n");
    stage.confirm(
        model.finish().is_ok() && is_as_before,
        "the model and the file know nothing of port 22",
    )
}
