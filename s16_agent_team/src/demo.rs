//! Two editors at work at once, each in its own worktree, and then a review.

pub mod stage;

use std::sync::mpsc;
use std::time::Duration;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::Agent;
use crate::conversation::replay;
use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::records::Source;

const PATIENCE: Duration = Duration::from_secs(60);

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("README.md", "A shop.\n")?;
    stage.commit_all()?;
    let model = Scripted::new(Vec::new());
    let mut agent = stage.agent(&model, &["--yolo"])?;
    // Threads print in any order, so the lead's log is shown once it is written.
    stage.unload(&agent, "display")?;

    let (arrived, arrivals) = mpsc::channel();
    let (cart_waits, cue_cart) = gate(&agent, &arrived);
    let (pay_waits, cue_pay) = gate(&agent, &arrived);
    let (critic_waits, cue_critic) = gate(&agent, &arrived);
    let (report, overlap) = mpsc::channel();
    let count_arrivals = move || {
        let both = (0..2).all(|_| arrivals.recv_timeout(PATIENCE).is_ok());
        let _ = report.send(both);
    };

    let spawn =
        |name: &str, role: &str, task: &str| json!({ "name": name, "role": role, "task": task });
    let write =
        |path: &str| Line::call("write", json!({ "path": path, "content": "// a start\n" }));
    let read = |path: &str| json!({ "path": format!(".harness/worktrees/{path}") });
    let lead = vec![
        Line::call("spawn_agent", spawn("cart", "editor", "Write cart.rs."))
            .and_call("spawn_agent", spawn("pay", "editor", "Write pay.rs.")),
        Line::call("list_agents", "{}").meanwhile(count_arrivals),
        Line::call("receive", "{}").meanwhile(cue_cart),
        Line::call("receive", "{}").meanwhile(cue_pay).after("cart.rs is written"),
        Line::call("spawn_agent", spawn("critic", "reviewer", "Review both.")).after("pay.rs is"),
        Line::call("receive", "{}").meanwhile(cue_critic),
        Line::call("merge_agent", json!({ "name": "cart" }))
            .and_call("merge_agent", json!({ "name": "pay" }))
            .after("No faults"),
        Line::say("Both are reviewed and merged.").after("Merged"),
    ];
    let critic = vec![
        Line::call("read", read("cart/cart.rs"))
            .and_call("read", read("pay/pay.rs"))
            .meanwhile(critic_waits),
        Line::say("No faults found.").after("a start"),
    ];
    let model = model
        .agent("", lead)
        .agent(
            "name is cart",
            vec![write("cart.rs").meanwhile(cart_waits), Line::say("cart.rs is written.")],
        )
        .agent(
            "name is pay",
            vec![write("pay.rs").meanwhile(pay_waits), Line::say("pay.rs is written.")],
        )
        .agent("name is critic", critic);

    stage.scene("The lead's log");
    agent.inbox().say(Source::User, "Add a cart and payments.");
    agent.run_turn()?;
    agent.close()?;
    let is_shown = |event: &&Event| !matches!(event, Event::PermissionDecision { .. });
    agent.events().iter().filter(is_shown).for_each(replay::show);
    stage.confirm(overlap.try_recv() == Ok(true), "two members were in a model call at once")?;
    let merged = stage.read("cart.rs").and(stage.read("pay.rs")).is_some();
    stage.confirm(merged, "both files are in the lead's checkout")?;
    let tidied = !stage.folder.join(".harness/worktrees/cart").exists();
    stage.confirm(tidied, "the worktrees, being merged, were removed at the end")?;
    Ok(model.finish()?)
}

/// Makes the order the same on every run. A member calls the first closure, and waits there for
/// its cue. The lead calls the second, which gives the cue and waits for the member's report.
fn gate(lead: &Agent, arrived: &mpsc::Sender<()>) -> (impl Fn() + use<>, impl Fn() + use<>) {
    let (open, opened) = mpsc::channel();
    let (arrived, inbox) = (arrived.clone(), lead.inbox().clone());
    let wait = move || {
        let _ = arrived.send(());
        let _ = opened.recv_timeout(PATIENCE);
    };
    let cue = move || {
        let _ = open.send(());
        Stage::wait_for_news(&inbox);
    };
    (wait, cue)
}
