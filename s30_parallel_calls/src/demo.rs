//! Four explorers work in turn and then together. Two edits of one file still wait for each other.

pub mod stage;

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::ui;
use crate::session::latest;

/// Each explorer's file, and what it finds there.
const SERVICES: [(&str, &str); 4] =
    [("auth", "30"), ("billing", "5"), ("mail", "60"), ("search", "30")];

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    for (name, seconds) in SERVICES {
        stage.write(&format!("{name}.conf"), &format!("timeout = {seconds}\nretries = 1\n"))?;
    }

    stage.scene("One call at a time, as in s29");
    let (ticks_in_turn, sent_in_turn) = survey(&stage, 1)?;
    stage.scene("Together");
    let (ticks_together, sent_together) = survey(&stage, 8)?;
    let finding = format!("the explorers took {ticks_together} ticks, in place of {ticks_in_turn}");
    stage.confirm(ticks_together < ticks_in_turn, &finding)?;
    stage
        .confirm(sent_together == sent_in_turn, "the lead sent the same requests, byte for byte")?;

    two_edits(&stage)
}

/// Gives how long the explorers took, and the bodies that the lead sent.
fn survey(stage: &Stage, most: usize) -> Result<(usize, Vec<String>), Error> {
    let clock = Arc::new(Clock::new(most.min(SERVICES.len())));
    let mut spawns = Line::default();
    for (name, _) in SERVICES {
        spawns = spawns.and_call("spawn_agent", json!({ "role": "explorer", "task": task(name) }));
    }
    let answer = "billing gives up first, after 5 seconds.";
    let mut model = Scripted::new(vec![spawns, Line::say(answer).after("billing waits 5")]);
    for (name, seconds) in SERVICES {
        let (first, second) = (Arc::clone(&clock), Arc::clone(&clock));
        let read = Line::call("read", json!({ "path": format!("{name}.conf") }));
        let report = Line::say(&format!("{name} waits {seconds} seconds.")).after(seconds);
        let lines = vec![
            read.meanwhile(move || first.take_a_tick(name)),
            report.meanwhile(move || second.take_a_tick(name)),
        ];
        model = model.agent(&task(name), lines);
    }

    let mut agent = stage.agent(&model, &["--max-parallel", &most.to_string()])?;
    // The explorers' lines would come in another order on each run.
    stage.unload(&agent, "display")?;
    stage.say(&mut agent, "Which service has the shortest timeout?")?;
    ui::line(latest::answer(agent.events()).unwrap_or_default());
    model.finish()?;
    Ok((clock.draw(), model.bodies()))
}

fn task(name: &str) -> String {
    format!("What is the timeout in {name}.conf?")
}

fn two_edits(stage: &Stage) -> Result<(), Error> {
    stage.scene("One reply with two reads, two edits of one file, and a read of that file");
    let read = |path: &str| json!({ "path": path });
    let edit =
        |old: &str, new: &str| json!({ "path": "billing.conf", "old_text": old, "new_text": new });
    let model = Scripted::new(vec![
        Line::call("read", read("auth.conf"))
            .and_call("read", read("billing.conf"))
            .and_call("edit", edit("timeout = 5", "timeout = 30"))
            .and_call("edit", edit("retries = 1", "retries = 3"))
            .and_call("read", read("billing.conf")),
        Line::say("billing now waits as long as auth, and tries three times.").after("retries = 3"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "edit"])?;
    stage.say(&mut agent, "Give billing the timeout of auth, and three tries.")?;
    model.finish()?;
    let has_both = stage.read("billing.conf").as_deref() == Some("timeout = 30\nretries = 3\n");
    stage.confirm(has_both, "each edit ran alone, so the file has both, and the last read saw them")
}

/// Real time differs from run to run, so this counts ticks. One reply of a model takes one tick, and
/// replies that are awaited at the same time share it.
struct Clock {
    /// How many explorers a tick waits for, if they come.
    expected: usize,
    /// Who was waiting for the model in each tick. The last tick is still open.
    ticks: Mutex<Vec<Vec<&'static str>>>,
    ticked: Condvar,
}

impl Clock {
    fn new(expected: usize) -> Clock {
        Clock { expected, ticks: Mutex::new(vec![Vec::new()]), ticked: Condvar::new() }
    }

    fn take_a_tick(&self, name: &'static str) {
        let mut ticks = lock(&self.ticks);
        let now = ticks.len() - 1;
        ticks[now].push(name);
        if ticks[now].len() < self.expected {
            let patience = Duration::from_secs(10);
            let waited =
                self.ticked.wait_timeout_while(ticks, patience, |ticks| ticks.len() == now + 1);
            (ticks, _) = waited.unwrap_or_else(|poisoned| poisoned.into_inner());
        }
        if ticks.len() == now + 1 {
            ticks.push(Vec::new());
            self.ticked.notify_all();
        }
    }

    /// Prints a row for each explorer, and gives the number of ticks.
    fn draw(&self) -> usize {
        let ticks = lock(&self.ticks);
        let passed = &ticks[..ticks.len() - 1];
        let numbers: String = (1..=passed.len()).map(|tick| format!("{tick:>3}")).collect();
        ui::line(&format!("  tick    {numbers}"));
        for (name, _) in SERVICES {
            let cells = passed.iter().map(|tick| if tick.contains(&name) { "###" } else { "  ." });
            ui::line(&format!("  {name:<8}{}", cells.collect::<String>()));
        }
        passed.len()
    }
}
