//! What holds from s21, when a change comes while another is under way.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use harness_llm::{Line, Scripted};
use serde_json::json;
use tests::{assert_has, named};

use crate::agent::Agent;
use crate::agent::bus::{Call, Next};
use crate::agent::turn_end::TurnEnd;
use crate::churn::{Key, histories, no_plugins};
use crate::features::{search, team};
use crate::lead;
use crate::os::sync::lock;
use crate::plugin::Plugin;
use crate::plugin::manager::Plugins;
use crate::session::records::Source;
use crate::tool::output::ToolResult;
use crate::workspace::local;

#[test]
fn a_transition_runs_to_its_end_before_the_next_begins() {
    let mut nested = 0;
    for history in histories() {
        let mut spans = Vec::new();
        for run in &history.runs {
            let [(_, stopping), _, (_, stopped)] = run.undone[..] else { panic!("{run:?}") };
            match history.cast[run.plugin].fault {
                Some(_) => spans.push((run.began, stopped)),
                None => spans.extend([(run.began, run.ended), (stopping, stopped)]),
            }
        }
        spans.sort();
        assert!(spans.windows(2).all(|pair| pair[0].1 < pair[1].0), "{spans:?}");
        nested += history.changes.iter().filter(|it| it.is_nested && it.succeeded).count();
    }
    assert!(nested > 500, "only {nested} changes came from inside a setup or an inverse");
}

#[test]
fn a_plugin_shows_each_state_and_its_failure_only_once_it_is_undone() {
    let plugins = Arc::new(no_plugins().0);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (watched, noted) = (Arc::downgrade(&plugins), Arc::clone(&seen));
    let look = move || {
        let rows = watched.upgrade().unwrap().describe();
        lock(&noted).push(rows.lines().next().unwrap()["subject".len()..].trim().to_string());
    };
    let (in_setup, outcomes) = (look.clone(), Mutex::new(vec![Err("broken".into()), Ok(())]));
    let subject = Plugin::new("subject", move |scope| {
        in_setup();
        scope.on_unload("its effect", in_setup.clone());
        lock(&outcomes).pop().unwrap()
    });
    let provider = || Plugin::new("a", |scope| scope.provide(Arc::new(Key::<0>(0)))).providing("a");

    plugins.load(subject.needing("a")).unwrap();
    for _ in 0..2 {
        look();
        plugins.load(provider()).unwrap();
        look();
        plugins.unload("a").unwrap();
    }

    let well = ["waiting for a", "starting", "its effect", "unloading"];
    let badly = ["waiting for a", "starting", "starting", "failed: broken"];
    assert_eq!(*lock(&seen), [well, badly].concat());
}

/// Starts a job and the member `ada`, which both run until they are stopped, and then the member
/// `bob`. The change comes in the middle of the `glob` call that `caller`, the lead or `bob`, makes.
fn change_in_a_call(caller: &'static str) {
    let scene = tests::all().last().unwrap().scene();
    scene.commit_all();
    let [job, work] = ["../job", "../member"].map(|name| scene.tether(name));
    let run = |tool: &str, command: String| Line::call(tool, json!({ "command": command }));
    let spawn = |name: &str, role: &str| {
        Line::call("spawn_agent", json!({ "name": name, "role": role, "task": "Work." }))
    };
    let glob = || Line::call("glob", json!({ "pattern": "*" }));
    let (go, held) = mpsc::channel();
    let lead = vec![
        run("bash_background", job.around("sleep 300")),
        spawn("ada", "editor"),
        spawn("bob", "explorer"),
        Line::say("Started."),
        glob(),
        run("bash", "echo $((6 * 7))".into()),
        Line::call("list_agents", json!({})).after("42"),
        Line::say("Done.").after("no members"),
    ];
    let waits = glob().meanwhile(move || _ = held.recv());
    let model = Scripted::new(lead)
        .agent(&named("ada"), vec![run("bash", work.around("sleep 300"))])
        .agent(&named("bob"), vec![waits, Line::say("Looked.")]);
    let mut agent = lead::unattended(&["--yolo"], &scene.workspace, &model);
    let (on_change, changed) = mpsc::channel();
    let middleware = move |agent: &mut Agent, call: &Call, next: Next<ToolResult>| {
        if agent.name() == caller && call.tool.spec.name == "glob" {
            replace_all_that_runs(agent.plugins());
            on_change.send(()).unwrap();
        }
        next(agent)
    };
    let ours = Plugin::new("ours", move |scope| scope.around_call(40, middleware.clone()));
    agent.plugins().load(ours).unwrap();
    agent.inbox().say(Source::User, "Start.");
    assert_eq!(agent.run_turn().unwrap(), TurnEnd::NaturalStop);
    job.wait_until_started();
    work.wait_until_started();

    // On a thread, so that a deadlock fails the test and does not hang it.
    let (on_end, ended) = mpsc::channel();
    thread::spawn(move || {
        go.send(()).unwrap();
        if caller == "bob" {
            changed.recv().unwrap();
        }
        agent.inbox().say(Source::User, "Go on.");
        let end = agent.run_turn().map_err(|error| error.to_string());
        on_end.send((end, agent.plugins().describe())).unwrap();
    });

    let (end, plugins) = ended.recv_timeout(Duration::from_secs(90)).expect("a deadlock");
    job.wait_until_gone();
    work.wait_until_gone();
    assert_eq!(end, Ok(TurnEnd::NaturalStop));
    assert_has(&plugins, "tool bash_background");
}

/// The caller's own tool and middleware go too.
fn replace_all_that_runs(plugins: &Plugins) {
    for name in ["team", "local-shell", "search", "ours"] {
        plugins.unload(name).unwrap();
    }
    plugins.load(Plugin::new("team", team::install)).unwrap();
    plugins.load(Plugin::new("local-shell", local::install_shell).providing("shell")).unwrap();
    plugins.load(Plugin::new("search", search::install).needing("files")).unwrap();
}

#[test]
fn the_lead_can_change_plugins_from_inside_a_call_while_members_and_jobs_run() {
    change_in_a_call("lead");
}

#[test]
fn a_member_can_unload_its_own_team_from_inside_a_call() {
    change_in_a_call("bob");
}
