//! `/load`, `/unload` and `/plugins`, in a live conversation.

use tests::calls::*;
use tests::*;

/// Types these lines, of which each is a command or a turn.
#[track_caller]
fn converse(scene: &Scene, flags: &[&str], lines: &[&str]) -> Outcome {
    scene.launch(flags).input(lines.join("\n") + "\n").run().success()
}

/// What `/plugins` last said of this plugin.
#[track_caller]
fn row<'a>(outcome: &'a Outcome, plugin: &str) -> &'a str {
    let mut rows = outcome.stdout.lines().filter_map(|line| line.split_once(' '));
    rows.rfind(|(name, _)| *name == plugin).expect(plugin).1.trim()
}

/// A conversation that is idle, but for a job that has a child of its own.
fn with_a_job(scene: &Scene) -> (Live, Tether) {
    let tether = scene.tether("tether");
    scene.script_calls([background(&tether.around("sleep 300 & sleep 300"))]);
    let mut live = scene.launch(&[]).yolo().spawn();
    live.type_line("go");
    live.wait_for("[natural-stop");
    tether.wait_until_started();
    (live, tether)
}

#[test]
fn a_tool_leaves_with_its_plugin_and_comes_back_and_the_log_rebuilds_it_all() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch early")]);
        scene.script_calls([bash("touch late")]);

        let outcome = converse(&scene, &["--yolo"], &["/unload bash", "go", "/load bash", "go"]);

        assert_has(&outcome.stdout, "[unloaded bash]");
        assert_has(&outcome.stdout, "[loaded bash]");
        let requests = scene.model.requests();
        assert!(!requests[0].offers("bash") && requests[2].offers("bash"));
        assert_has(&requests[1].last_result(), "There is no tool `bash`");
        assert!(!scene.exists("early") && scene.exists("late"));
        assert_eq!(
            scene.log().types_of(&["plugin/", "request/header"]),
            ["plugin/unload", "request/header", "plugin/load", "request/header"]
        );
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn unloading_every_plugin_and_loading_it_again_in_another_order_leaves_no_trace() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.write_skill("release", "Tag it.");
        scene.script([say("Hello.").forever()]);
        let listed = converse(&scene, &[], &["/plugins"]).stdout;
        let mut names: Vec<&str> = listed.lines().flat_map(|row| row.split(' ').next()).collect();
        names.retain(|name| !["permission", "redaction", "truncation", "loader"].contains(name));
        assert!(names.len() > 15, "{listed}");
        let changes = |verb: &str, names: &[&str]| -> String {
            names.iter().map(|name| format!("/{verb} {name}\n")).collect()
        };
        fastrand::Rng::with_seed(chapter.number.into()).shuffle(&mut names);
        let (unload, load) = (changes("unload", &names), changes("load", &names));

        let outcome = converse(&scene, &[], &["one", &unload, &load, "two", "/plugins"]);

        assert_lacks(&outcome.stderr, "warning");
        listed.lines().for_each(|row| assert_has(&outcome.stdout, &format!("{row}\n")));
        assert_each_extends_the_last(&scene.model.requests());
    }
}

#[test]
fn a_plugin_takes_its_commands_and_its_part_of_the_prompt_with_it() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.script([say("Hello.").forever()]);
        let unload = "/unload instructions\n/unload compaction";

        let outcome = converse(&scene, &[], &["one", unload, "/compact", "/help", "two"]);

        assert_has(&scene.model.requests()[0].system, "Use tabs.");
        assert_lacks(&scene.model.requests()[1].system, "Use tabs.");
        assert_has(&outcome.stderr, "there is no command /compact");
        assert_has(&outcome.stdout, "/unload");
        assert_lacks(&outcome.stdout, "/compact");
    }
}

#[test]
fn the_guards_cannot_be_unloaded_and_go_on_guarding() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.write(".env", "MY_TOKEN=not-a-real-token");
        scene.write("big", "not-a-real-token\n".repeat(5_000));
        scene.script_calls([together([bash("touch marker"), bash("cat big")])]);
        let guards = ["permission", "redaction", "truncation", "loader"];
        let unload = guards.map(|guard| format!("/unload {guard}")).join("\n");

        let outcome = converse(&scene, &["--allow", "bash:cat"], &[&unload, "go"]);

        for guard in guards {
            assert_has(&outcome.stderr, &format!("`{guard}` is required"));
        }
        let results = scene.model.last_request().results();
        assert_has(&results[0], "needs approval");
        assert_has(&results[1], "[redacted MY_TOKEN]");
        assert!(results[1].len() <= 30_000 && !scene.exists("marker"));
    }
}

#[test]
fn a_change_that_cannot_be_made_is_a_warning_and_changes_nothing() {
    let cases = [
        ("/load", "/load takes one of: "),
        ("/load nonsense", "subagent"),
        ("/load bash", "`bash` is loaded already"),
        ("/unload nonsense", "no plugin `nonsense` is loaded"),
        ("/load dry-shell", "`shell`"),
    ];
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script([say("Hello.")]);
        scene.script_calls([bash("echo real")]);
        let changes = cases.map(|(line, _)| line).join("\n");

        let outcome = converse(&scene, &["--yolo"], &["one", &changes, "two"]);

        let warnings: Vec<&str> =
            outcome.stderr.lines().filter(|line| line.starts_with("warning")).collect();
        assert_eq!(warnings.len(), cases.len(), "{outcome}");
        warnings.iter().zip(cases).for_each(|(warning, (_, part))| assert_has(warning, part));
        assert_lacks(&outcome.stdout, "loaded");
        assert_has(&scene.model.last_request().last_result(), "real");
        assert_each_extends_the_last(&scene.model.requests());
        let log = scene.log();
        let failed: Vec<_> = log.data("plugin/error").iter().map(|data| &data["name"]).collect();
        assert_eq!(failed, ["bash", "nonsense", "dry-shell"]);
    }
}

#[test]
fn a_setup_that_fails_halfway_leaves_nothing_and_can_be_tried_again() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script([say("Hello.").forever()]);
        // The team adds four tools before it finds `spawn_agent` taken.
        let lines = ["one", "/load team", "two", "/unload subagent", "/load team", "three"];

        let outcome = converse(&scene, &["--profile", "readonly"], &lines);

        assert_has(&outcome.stderr, "the plugin `team` failed: the name `spawn_agent` is taken");
        let requests = scene.model.requests();
        assert_each_extends_the_last(&requests[..2]);
        assert!(requests[2].offers("receive"));
    }
}

#[test]
fn unloading_jobs_ends_their_processes_and_the_model_is_told() {
    for chapter in from(19) {
        let scene = chapter.scene();
        let (mut live, tether) = with_a_job(&scene);

        live.type_line("/unload jobs");
        live.wait_for("[unloaded jobs]");
        tether.wait_until_gone();

        scene.script_calls([background("true")]);
        scene.script([say("It ended.").forever()]);
        live.type_line("/load jobs\nagain");
        assert_has(&live.finish().success().stderr, "was still running, and is stopped");
        assert_has(&scene.model.requests()[2].user_texts().concat(), "ended: stopped");
        assert_has(&scene.model.requests()[3].last_result(), "Started job 2");
    }
}

#[test]
fn unloading_the_team_ends_its_members_in_a_command_or_a_request_and_keeps_their_work() {
    for chapter in first_and_last(19) {
        let scene = chapter.scene();
        scene.commit_all();
        let (tether, gate) = (scene.tether("../tether"), Gate::new());
        let work = format!("echo half >work; {}", tether.around("sleep 300"));
        scene.model.script_for(&named("ada"), [bash(&work)]);
        scene.model.script_for(&named("bob"), [say("").held(&gate)]);
        scene.script_calls([together([member("ada", "editor"), member("bob", "explorer")])]);
        let mut live = scene.launch(&[]).yolo().spawn();
        live.type_line("go");
        tether.wait_until_started();
        gate.wait_for(1);

        live.type_line("/unload team");
        live.wait_for("[unloaded team]");
        tether.wait_until_gone();

        for (name, log) in [("ada", "ada-1.jsonl"), ("bob", "bob-1.jsonl")] {
            let log = Log::read(&scene.log().path.with_extension("").join(log));
            assert_eq!(log.turn_ends(), ["cancelled"], "for {name}");
        }
        scene.script_calls([together([list_agents(), merge("ada")])]);
        live.type_line("/load team\nagain");
        live.finish().success();
        gate.open();
        let request = scene.model.last_request();
        assert_has(&request.user_texts().concat(), "bob: The agent stopped short (cancelled)");
        assert_has(&request.results()[2], "no members");
        assert_eq!(scene.read("work"), "half\n");
    }
}

#[test]
fn the_shell_is_swapped_under_the_same_tools() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch dry")]);
        scene.script_calls([bash("touch real")]);
        let to_dry = "/unload local-shell\n/load dry-shell";
        let to_real = "/unload dry-shell\n/load local-shell";

        converse(&scene, &["--yolo"], &[to_dry, "go", to_real, "go"]);

        assert!(!scene.exists("dry") && scene.exists("real"));
        assert_each_extends_the_last(&scene.model.requests());
    }
}

#[test]
fn a_sandbox_that_is_loaded_confines_the_next_command() {
    for chapter in if_sandbox_works(first_and_last(19)) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch inside ../outside")]);

        converse(&scene, &["--yolo"], &["/unload local-shell", "/load sandbox", "go"]);

        assert!(scene.exists("inside") && !scene.exists("../outside"));
        assert_has(&scene.model.last_request().system, "sandbox");
    }
}

#[test]
fn a_dry_run_cannot_be_given_the_real_world() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script_calls([together([bash("touch marker"), write("marker", "")])]);
        let unload = "/unload dry-shell\n/unload dry-files";
        let load = "/load local-shell\n/load sandbox\n/load local-files";

        let outcome = converse(&scene, &["--dry-run"], &[unload, load, "go"]);

        assert_eq!(outcome.stderr.matches("/load takes one of").count(), 3, "{outcome}");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_sandboxed_run_cannot_be_given_the_open_shell() {
    for chapter in if_sandbox_works(from(19)) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);

        let outcome =
            converse(&scene, &["--sandbox"], &["/unload sandbox", "/load local-shell", "go"]);

        assert_has(&outcome.stderr, "/load takes one of");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn the_flags_and_not_the_log_say_what_a_resumed_session_loads() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.script([say("Hello.").forever()]);
        converse(&scene, &["--profile", "readonly"], &["/load bash", "/unload read", "one"]);

        scene.run(&["--profile", "readonly", "--continue", "two"]).success();

        let tools = |request: &Request| (request.offers("bash"), request.offers("read"));
        let offered: Vec<_> = scene.model.requests().iter().map(tools).collect();
        assert_eq!(offered, [(true, false), (false, true)]);
    }
}

#[test]
fn dependents_wait_while_their_provider_is_away_and_revive_when_it_returns() {
    for chapter in from(20) {
        let scene = chapter.scene();
        scene.script([say("Hello.").forever()]);
        // `bash` is loaded before the shell that it needs.
        let back = "/unload bash\n/load bash\n/load local-shell";
        let lines = ["one", "/unload local-shell", "/plugins", "two", back, "three"];

        let outcome = converse(&scene, &[], &lines);

        for plugin in ["bash", "jobs", "goal"] {
            assert_eq!(row(&outcome, plugin), "waiting for shell");
        }
        assert_eq!(row(&outcome, "read"), "tool read");
        let requests = scene.model.requests();
        assert!(!requests[1].offers("bash") && !requests[1].offers("bash_background"));
        assert!(requests[1].offers("read") && requests[2].extends(&requests[0]));
    }
}

#[test]
fn a_job_does_not_outlive_the_shell_that_runs_it() {
    for chapter in from(20) {
        let scene = chapter.scene();
        let (mut live, tether) = with_a_job(&scene);

        live.type_line("/unload local-shell");
        live.wait_for("[unloaded local-shell]");
        tether.wait_until_gone();

        live.finish().success();
        assert_eq!(scene.log().data("job/end"), [&json!({ "id": 1, "outcome": "stopped" })]);
    }
}

#[test]
fn a_failure_is_shown_and_not_retried_when_its_cause_goes_away() {
    for chapter in from(21) {
        let scene = chapter.scene();

        let outcome = converse(&scene, &[], &["/load subagent", "/unload team", "/plugins"]);

        assert_has(row(&outcome, "subagent"), "failed: the name `spawn_agent` is taken");
    }
}

#[test]
fn a_provider_that_failed_makes_way_for_another() {
    for chapter in from(19) {
        let scene = chapter.scene();
        scene.shell("mkdir ../bin; ln -s $(type -P bash sh) ../bin");
        scene.script_calls([bash("echo $((6 * 7))")]);
        let lines = "/unload local-shell\n/load sandbox\n/load local-shell\ngo\n";

        let launch = scene.launch(&[]).yolo().env("PATH", scene.path("../bin"));
        let outcome = launch.input(lines).run().success();

        assert_has(&outcome.stderr, "`bwrap` could not be started");
        assert_has(&scene.model.last_request().last_result(), "42");
    }
}
