//! Two configurations are measured on the same tasks, and a replay catches a change to a tool.

pub mod stage;

use std::sync::Arc;

use harness_llm::{Line, Prices, Scripted};
use serde_json::json;

use crate::agent::client::Client;
use crate::agent::turn_end::TurnEnd;
use crate::conversation::front_end::plain::Plain;
use crate::demo::stage::Stage;
use crate::evals::score::Score;
use crate::evals::{self, report};
use crate::features::replies::Recording;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::records::Source;
use crate::start;

const PRICES: Prices = Prices { input: 3.0, cached: 0.3, output: 15.0 };

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("tasks/port/task.md", "Move the server to port 8080.")?;
    stage.write("tasks/port/workspace/server.conf", "port = 80\nurl = http://localhost:80/\n")?;
    stage.write("tasks/port/check.sh", "test \"$(grep -c 8080 server.conf)\" = 2")?;

    stage.scene(
        "One trial each, and the model says \"Done.\" in both. Is the smaller profile worse?",
    );
    measure(&stage, "full", &[true])?;
    measure(&stage, "minimal", &[false])?;

    stage.scene("Five trials each");
    let full = measure(&stage, "full", &[true, false, true, true, true])?;
    let minimal = measure(&stage, "minimal", &[false, true, true, false, true])?;
    let (Some((full_low, _)), Some((_, minimal_high))) = (full.likely_rate, minimal.likely_rate)
    else {
        return Err(Error::Fatal("the demo's trials were not counted".into()));
    };
    stage.confirm(
        minimal_high > full_low,
        "the likely rates overlap widely: these trials cannot say which passes more",
    )?;
    let tokens = |score: &Score| score.tokens.mean.unwrap_or_default();
    let share = tokens(&minimal) / tokens(&full);
    stage.confirm(
        share < 1.0,
        &format!("they can say that minimal takes {:.0}% of the tokens", share * 100.0),
    )?;

    replay(&stage)
}

/// The model changes the port, and the URL too if it is careful.
fn attempt(is_careful: bool) -> Vec<Line> {
    let edit = |old: &str, new: &str| {
        Line::call("edit", json!({ "path": "server.conf", "old_text": old, "new_text": new }))
    };
    let mut lines =
        vec![Line::call("read", json!({ "path": "server.conf" })), edit("= 80", "= 8080")];
    if is_careful {
        lines.push(edit(":80/", ":8080/"));
    }
    lines.push(Line::say("Done."));
    lines
}

fn measure(stage: &Stage, profile: &str, care: &[bool]) -> Result<Score, Error> {
    let trials = care.len().to_string();
    let tasks = stage.folder.join("tasks");
    let flags = [
        "--eval",
        &tasks.to_string_lossy(),
        "--allow",
        "edit",
        "--profile",
        profile,
        "--trials",
        &trials,
    ];
    ui::line(&stage.without_folder(&format!("$ s29 {}", flags.join(" "))));
    let model = Scripted::new(care.iter().copied().flat_map(attempt).collect()).with_prices(PRICES);
    let mut options = stage.options(&[&flags[..], &["--quiet"]].concat())?;
    let mut trials = Vec::new();
    evals::measure(&mut options, &tasks, &Client::new(Box::new(model.clone())), &mut trials)?;
    report::print_table(&trials);
    model.finish()?;
    Ok(Score::of(&trials))
}

fn replay(stage: &Stage) -> Result<(), Error> {
    stage.scene("A session is recorded");
    stage.write("server.conf", "port = 80\n")?;
    let question = "Which port does the server use?";
    let model = Scripted::new(vec![
        Line::call("read", json!({ "path": "server.conf" })),
        Line::say("Port 80."),
    ]);
    let mut recorded = stage.agent(&model, &[])?;
    stage.say(&mut recorded, question)?;

    let again = |change: Option<Plugin>| {
        let recording = Recording::read(recorded.session().path())?;
        let mut agent = start::agent(
            &stage.options(&[])?,
            Client::new(Box::new(recording.clone())),
            Box::new(|_, _| None),
            Arc::new(Plain::default()),
        )?;
        stage.unload(&agent, "display")?;
        if let Some(plugin) = change {
            stage.load(&agent, plugin)?;
        }
        agent.inbox().say(Source::User, question);
        recording.verdict(agent.run_turn().map(TurnEnd::status))
    };
    stage.scene("Its log is the model");
    stage.confirm(again(None).is_ok(), "the same harness makes the same requests")?;

    stage.scene("Someone saves tokens by squeezing the spaces out of results");
    let outcome = again(Some(Plugin::new("squeeze", squeeze)));
    if let Err(error) = &outcome {
        ui::line(&error.to_string());
    }
    stage.confirm(outcome.is_err(), "the replay caught it, with no key and at no cost")
}

fn squeeze(scope: &mut Scope) -> Result<(), String> {
    scope.around_call(order::REDACTION + 1, |agent, _, next| {
        Ok(next(agent)?.text.replace(' ', "").into())
    })
}
