//! A dependency that flips in mid-load, and a setup that fails halfway.

pub mod stage;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::features::dry_run;
use crate::os::error::Error;
use crate::os::ui;
use crate::plugin::Plugin;
use crate::plugin::scope::Scope;
use crate::workspace::seams::Shell;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "echo still here" })),
        Line::say("The other plugins work.").after("still here"),
    ]);
    let mut agent = stage.agent(&model, &["--yolo"])?;

    stage.scene("The shell is swapped during the setup of `indexer`, which needs it");
    let starts = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&starts);
    let setup = move |scope: &mut Scope| indexer(scope, counted.fetch_add(1, Ordering::SeqCst) + 1);
    stage.load(&agent, Plugin::new("indexer", setup).needing("shell"))?;
    let twice = starts.load(Ordering::SeqCst) == 2;
    stage.confirm(twice, "it was set up twice, once for each shell")?;
    stage.command(&mut agent, "/unload indexer")?;

    stage.scene("A waiting plugin fails halfway when its need is met");
    stage.command(&mut agent, "/unload dry-shell")?;
    let attempts = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&attempts);
    let setup = move |scope: &mut Scope| {
        counted.fetch_add(1, Ordering::SeqCst);
        scope.on_unload("half", || ui::line("  (the first half of `cache` is undone)"));
        Err("its cache is damaged".into())
    };
    stage.load(&agent, Plugin::new("cache", setup).needing("shell"))?;
    stage.load(&agent, Plugin::new("sibling", |_| Ok(())).needing("shell"))?;
    stage.show_plugins(&agent, &["bash", "cache"]);
    stage.command(&mut agent, "/load local-shell")?;
    stage.show_plugins(&agent, &["bash", "cache"]);
    let is_waiting = agent.plugins().describe().contains("waiting");
    stage.confirm(!is_waiting, "no plugin is left waiting, not even one that was behind it")?;

    stage.scene("A failure is not retried by itself");
    stage.command(&mut agent, "/unload local-shell")?;
    stage.command(&mut agent, "/load local-shell")?;
    stage.confirm(
        attempts.load(Ordering::SeqCst) == 1,
        "the setup of `cache` has still run only once",
    )?;
    stage.say(&mut agent, "Does bash work?")?;
    Ok(model.finish()?)
}

fn indexer(scope: &mut Scope, start: usize) -> Result<(), String> {
    ui::line(&format!("  setup {start} begins"));
    let shell = scope.services().get::<dyn Shell>()?;
    if start == 1 {
        ui::line("  meanwhile: unload local-shell, load dry-shell");
        scope.plugins().unload("local-shell")?;
        scope
            .plugins()
            .load(Plugin::new("dry-shell", dry_run::install_shell).providing("shell"))?;
    }
    let is_same = Arc::ptr_eq(&shell, &scope.services().get()?);
    ui::line(&format!(
        "  setup {start} ends, with {}",
        if is_same { "the shell that it began with" } else { "another shell" }
    ));
    scope.on_unload("index", move || ui::line(&format!("  setup {start} is undone")));
    Ok(())
}
