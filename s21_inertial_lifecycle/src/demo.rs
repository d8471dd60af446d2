//! A dependency that flips in mid-load, and a setup that fails halfway.

mod stage;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::error::Error;
use crate::plugin::Plugin;
use crate::scope::Scope;
use crate::seams::{self, Shell};
use crate::ui;

pub fn run(debug: bool) -> Result<(), Error> {
    let stage = Stage::new(debug)?;
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "echo still here" })),
        Line::say("The other plugins work.").after("still here"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;

    stage.scene("The shell is swapped while a plugin that needs it is being set up");
    let starts = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&starts);
    let setup = move |scope: &mut Scope| indexer(scope, counted.fetch_add(1, Ordering::SeqCst) + 1);
    agent.harness.load(Plugin::new("indexer", setup).needing("shell"))?;
    let twice = starts.load(Ordering::SeqCst) == 2;
    stage.confirm(
        twice,
        "it finished against the old shell, stopped, and started against the new",
    )?;
    stage.unload(&agent, "indexer")?;

    stage.scene("A waiting plugin fails halfway when its need is met");
    stage.unload(&agent, "dry-shell")?;
    let attempts = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&attempts);
    let setup = move |scope: &mut Scope| {
        counted.fetch_add(1, Ordering::SeqCst);
        scope.effect("half", || ui::line("  (its first half is undone)"));
        Err("its cache is damaged".into())
    };
    agent.harness.load(Plugin::new("cache", setup).needing("shell"))?;
    agent.harness.load(Plugin::new("sibling", |_| Ok(())).needing("shell"))?;
    stage.show_plugins(&agent, &["bash", "cache"]);
    stage.command(&mut agent, "/load local-shell")?;
    stage.show_plugins(&agent, &["bash", "cache"]);
    let is_waiting = agent.harness.plugins.describe().contains("waiting");
    stage.confirm(!is_waiting, "every other plugin started, the one after it too")?;

    stage.scene("A failure is not retried by itself");
    stage.command(&mut agent, "/unload local-shell")?;
    stage.command(&mut agent, "/load local-shell")?;
    stage.confirm(attempts.load(Ordering::SeqCst) == 1, "its setup has still run only once")?;
    stage.say(&mut agent, "Does bash work?")?;
    Ok(model.finish()?)
}

fn indexer(scope: &mut Scope, start: usize) -> Result<(), String> {
    ui::line(&format!("  start {start} begins"));
    let shell = scope.harness.services.get::<dyn Shell>()?;
    if start == 1 {
        ui::line("  unload local-shell, load dry-shell: both return at once");
        scope.harness.unload("local-shell")?;
        scope
            .harness
            .load(Plugin::new("dry-shell", seams::dry_run::install_shell).providing("shell"))?;
    }
    let is_same = Arc::ptr_eq(&shell, &scope.harness.services.get()?);
    ui::line(&format!(
        "  start {start} ends, with {} shell",
        if is_same { "the same" } else { "another" }
    ));
    scope.effect("index", move || ui::line(&format!("  start {start} is undone")));
    Ok(())
}
