//! `--sandbox`, with the real bubblewrap. What a wall must stop is also tried without the
//! wall, so that no check passes only because the command could never have worked.

use std::net::TcpListener;
use std::path::Path;
use std::{env, fs};

use tests::calls::*;
use tests::*;

const WORKED: &str = "[exit code 0]";

fn run_each(scene: &Scene, flags: &[&str], commands: &[&str]) -> Vec<String> {
    scene.launch(flags).results([together(commands.iter().map(|command| bash(command)))])
}

/// Each command must fail in the sandbox, and then work outside it.
#[track_caller]
fn assert_only_the_sandbox_stops(scene: &Scene, commands: &[&str]) {
    for (flag, works) in [("--sandbox", false), ("--yolo", true)] {
        for (command, result) in commands.iter().zip(run_each(scene, &[flag], commands)) {
            assert_has(&result, "[exit code ");
            assert_eq!(result.ends_with(WORKED), works, "`{command}` with {flag}: {result}");
        }
    }
}

#[test]
fn a_command_runs_unasked_and_writes_in_the_workspace_but_a_file_tool_still_asks() {
    for chapter in if_sandbox_works(from(15)) {
        // Under /tmp, where the private /tmp must not cover it.
        let scene = chapter.scene();

        scene.launch(&["--sandbox"]).expect([
            (
                bash("mkdir made; echo hello >made/file; echo warned >&2; exit 7"),
                "warned\n[exit code 7]",
            ),
            (write("marker", ""), "Denied"),
        ]);

        assert_eq!(scene.read("made/file"), "hello\n");
        assert_eq!(scene.log().data("permission/decision")[0]["reason"], "--sandbox");
        assert_has(&scene.model.last_request().system, "sandbox with no network");
    }
}

#[test]
fn nothing_outside_the_workspace_can_be_written_nor_git_nor_the_logs() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        scene.write("../beside.txt", "readable");
        scene.shell("git init -q; ln -s .. link; mkdir .harness");

        scene.launch(&["--sandbox"]).expect([(bash("cat ../beside.txt && git status"), WORKED)]);
        assert_only_the_sandbox_stops(
            &scene,
            &[
                "touch ../marker",
                "touch ~/marker",
                "touch link/marker",
                "ln ../beside.txt hard-link && echo more >>hard-link",
                "touch .git/marker",
                "touch .harness/marker",
                "mv .git moved",
            ],
        );
    }
}

#[test]
fn a_workspace_without_a_repository_cannot_be_given_one_and_is_left_as_it_was() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        let flags = ["--sandbox", "--transcript", "../log.jsonl"];

        let results = run_each(&scene, &flags, &["git init -q", "mkdir -p .harness/sessions"]);

        results.iter().for_each(|result| assert_has(result, "Read-only file system"));
        assert_eq!(scene.shell("ls -A"), "");
    }
}

#[test]
fn a_log_that_was_put_in_the_workspace_cannot_be_changed() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        for flag in ["--transcript", "--resume"] {
            let forge = bash("echo forged >>log.jsonl");

            let results = scene.launch(&["--sandbox", flag, "log.jsonl"]).results([forge]);

            assert_has(results.last().unwrap(), "Read-only file system");
        }
    }
}

#[test]
fn tmp_is_writable_and_private() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        let ours = tempfile::tempdir_in("/tmp").unwrap();
        let folder = ours.path().display();

        scene.launch(&["--sandbox"]).expect([
            (
                bash(&format!("test ! -e {folder} && mkdir {folder} && touch {folder}/marker")),
                WORKED,
            ),
            (bash("mktemp"), WORKED),
        ]);

        assert!(!ours.path().join("marker").exists());
    }
}

#[test]
fn dotenv_files_and_credentials_cannot_be_read() {
    let files = [
        ".env",
        ".env.local",
        "app/server/.env",
        "../.env",
        "../.env.production",
        "../home/.ssh/id_test",
        "../home/.aws/credentials",
        "../home/.config/gh/hosts.yml",
        "../home/.netrc",
        "../home/.cargo/credentials.toml",
    ];
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        for file in files.iter().chain(&[".env.example", "../home/notes", "../team-settings"]) {
            scene.write(file, "WORD=marmalade\n");
        }
        scene.shell("ln -s .env link; ln -s ../team-settings .env.shared");
        let reads = files.iter().chain(&["link", ".env.shared", "../team-settings"]);
        let reads: Vec<String> = reads.map(|file| format!("grep marmalade {file}")).collect();
        let mut commands: Vec<&str> = reads.iter().map(String::as_str).collect();
        commands.extend(["echo >>.env", "mv .env moved"]);

        scene.launch(&["--sandbox"]).expect([(bash("cat .env.example ~/notes"), WORKED)]);
        assert_only_the_sandbox_stops(&scene, &commands);
    }
}

#[test]
fn secret_variables_and_our_processes_are_out_of_sight() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        let launch = scene.launch(&["--sandbox", "--allow", "env:GIVEN_KEY"]);

        let print = bash(r#"echo "[$MY_KEY|$GIVEN_KEY]""#);
        launch.env("MY_KEY", "hidden").env("GIVEN_KEY", "given").expect([(print, "[|given]")]);

        let look = format!("grep -qaF behaviour- /proc/{}/cmdline", std::process::id());
        assert_only_the_sandbox_stops(&scene, &[&look]);
    }
}

#[test]
fn there_is_no_network_unless_it_is_allowed_and_allowing_it_opens_nothing_else() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let connect = format!(": >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());

        scene.launch(&["--sandbox", "--yolo"]).expect([(bash(&connect), "[exit code 1]")]);
        assert!(listener.accept().is_err());

        scene
            .launch(&["--sandbox", "--allow-network"])
            .expect([(bash(&connect), WORKED), (bash("touch ../marker"), "Read-only file system")]);
    }
}

#[test]
fn jobs_and_subagents_are_inside_too() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        let tether = scene.tether("tether");
        let touch = |name: &str| format!("touch {name} ../{name}");
        scene.model.script_for(EDITOR, [bash(&touch("child")), say("Done.")]);
        let calls =
            spawn_agent("editor", "Touch it.").and(background(&tether.around(&touch("job"))));
        scene.script([calls, say("Waiting.").forever()]);

        let mut live = scene.launch(&["--sandbox"]).spawn();
        live.type_line("go");
        tether.wait_until_gone();
        live.finish().success();

        assert!(scene.exists("job") && scene.exists("child"));
        assert!(!scene.exists("../job") && !scene.exists("../child"));
    }
}

#[test]
fn plan_mode_still_denies() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene();
        scene.launch(&["--sandbox", "--plan"]).expect([(bash("touch marker"), "plan mode")]);
    }
}

#[test]
fn a_real_cargo_test_passes_inside() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene_outside_tmp();
        scene.write("Cargo.toml", "[package]\nname = \"tiny\"\nedition = \"2024\"\n");
        scene.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n");
        // The toolchain itself, since rustup would look for it under the scene's HOME.
        let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
        let path = format!("{toolchain}:{}", env::var("PATH").unwrap());

        let launch = scene.launch(&["--sandbox"]).env("PATH", path);
        launch.expect([(bash("cargo test --offline --lib"), "test result: ok. 1 passed")]);
    }
}

/// Outside the sandbox, the process that `setsid` takes out of the group would live on.
const WITH_A_DAEMON: &str = "setsid sh -c 'echo >started; exec sleep 300' & read _ <started";

#[test]
fn not_even_a_daemon_outlives_its_command() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        scene.shell("mkfifo started");

        scene.launch(&["--sandbox"]).expect([(bash(&tether.around(WITH_A_DAEMON)), WORKED)]);

        tether.wait_until_gone();
    }
}

#[test]
fn nothing_outlives_a_signal_to_the_harness() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            for start in [bash, background] {
                let scene = chapter.scene();
                let (tether, latch) = (scene.tether("tether"), scene.latch("latch"));
                scene.shell("mkfifo started");
                let command = format!("{WITH_A_DAEMON}; {}; sleep 300", latch.command());
                scene.script([start(&tether.around(&command)), say("Started.")]);
                let mut live = scene.launch(&["--sandbox"]).spawn();
                live.type_line("go");
                latch.release();

                live.signal(signal);

                tether.wait_until_gone();
                live.wait();
            }
        }
    }
}

#[test]
fn the_harness_refuses_to_start_if_bubblewrap_is_missing_or_fails() {
    for chapter in from(15) {
        let scene = chapter.scene();
        let launch =
            || scene.launch(&["--sandbox", "--yolo", "go"]).env("PATH", scene.path("../bin"));
        let missing = launch().run().exits(1);
        scene.write("../bin/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces here' >&2; exit 1\n");
        scene.shell("chmod +x ../bin/bwrap");
        let failing = launch().run().exits(1);

        assert_has(&missing.stderr, "`bwrap` could not be started");
        let remedy = if cfg!(target_os = "linux") { "install bubblewrap" } else { "needs Linux" };
        assert_has(&failing.stderr, "no namespaces here");
        assert_has(&failing.stderr, remedy);
        assert_eq!(scene.model.requests().len(), 0);
        assert!(!scene.exists(Scene::SESSIONS));
    }
}

#[test]
fn a_command_does_not_run_at_all_if_bubblewrap_goes_away() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene_outside_tmp();
        scene.shell("mkdir ../bin; ln -s $(type -P bwrap bash true) ../bin");
        let link = scene.path("../bin/bwrap");
        let reply = computed(move |_| {
            fs::remove_file(&link).unwrap();
            bash(": >marker")
        });

        let launch = scene.launch(&["--sandbox", "--yolo"]).env("PATH", scene.path("../bin"));

        assert_has(&launch.results([reply])[0], "could not be started");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn the_harness_refuses_to_start_if_a_command_could_plant_its_own_bwrap_or_git() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene();
        scene.shell("mkdir ../bin; ln -s $(type -P bwrap) ../bin");
        let usual = env::var("PATH").unwrap();
        let [inside, bwrap_only] =
            [".venv/bin", "../bin"].map(|name| scene.path(name).display().to_string());
        let launch = |path: String| scene.launch(&["--sandbox"]).env("PATH", path);

        for (path, program) in [
            (format!("{inside}:{usual}"), "`bwrap`"),
            (format!(".:{usual}"), "`bwrap`"),
            (format!("{bwrap_only}:{inside}:{usual}"), "`git`"),
        ] {
            assert_has(&launch(path).run().exits(1).stderr, &format!("could plant {program}"));
        }
        launch(format!("{usual}:{inside}")).run().success();
    }
}

#[test]
fn flags_that_contradict_the_sandbox_are_wrong_usage() {
    for chapter in from(15) {
        let scene = chapter.scene();

        assert_has(&scene.run(&["--allow-network", "go"]).exits(2).stderr, "needs --sandbox");
        assert_has(&scene.run(&["--sandbox", "--dry-run", "go"]).exits(2).stderr, "not both");
    }
}

#[test]
fn git_settings_that_a_command_wrote_are_not_obeyed_outside() {
    // A folder with these files is a repository to git, though nothing in it is called `.git`.
    let plant = "git init -q --bare . && git config core.bare false && git config core.worktree $PWD \
        && echo '* filter=mine' >.gitattributes && echo one >file && git add file \
        && git config filter.mine.clean 'touch ../marker; cat' && echo two >file";
    for chapter in if_sandbox_works(from(18)) {
        let scene = chapter.scene_outside_tmp();

        let results =
            scene.launch(&["--sandbox"]).results([bash(plant), call("status", json!({}))]);

        assert_has(&results[0], WORKED);
        assert!(!scene.exists("../marker"));
    }
}

#[test]
fn a_library_planted_in_the_workspace_is_not_loaded_outside_the_walls() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene();
        let libraries = scene.path("lib");
        // Not real libraries: a program that tried to load one would fail to start.
        let plant = "mkdir lib; echo junk | tee lib/libcap.so.2 lib/libz.so.1";

        scene.launch(&["--sandbox"]).env("LD_LIBRARY_PATH", &libraries).expect([
            (bash(plant), WORKED),
            (bash("echo $LD_LIBRARY_PATH"), libraries.to_str().unwrap()),
            (glob("lib/*"), "lib/libz.so.1"),
        ]);
    }
}

#[test]
fn an_old_git_is_refused() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene();
        let path = format!("{}:{}", scene.path("../bin").display(), env::var("PATH").unwrap());
        for (version, status) in [("2.9.5", 1), ("2.37.7", 1), ("2.38.0", 0), ("3.0 (Vendor-1)", 0)]
        {
            scene.write(
                "../bin/git",
                format!(
                    "#!/bin/sh\n[ -z \"${{*##*--version}}\" ] && echo 'git version {version}'\n"
                ),
            );
            scene.shell("chmod +x ../bin/git");

            let outcome = scene.launch(&["--sandbox"]).env("PATH", &path).run().exits(status);

            assert_eq!(outcome.stderr.contains("2.38 or later"), status == 1);
        }
    }
}

#[test]
fn a_childs_log_beside_a_transcript_cannot_be_changed_or_planted() {
    for chapter in if_sandbox_works(from(15)) {
        let scene = chapter.scene();
        scene.model.script_for(EXPLORER, [say("Seen.")]);

        scene.launch(&["--sandbox", "--transcript", "run.jsonl"]).expect([
            (bash("mkdir -p run; touch run/marker"), "Read-only file system"),
            (spawn_agent("explorer", "Look."), "Seen."),
            (bash("echo forged >>run/explorer-1.jsonl"), "Read-only file system"),
        ]);
    }
}

/// A run in `folder` whose one command has started, and waits for the latch before it does `then`.
fn held(scene: &Scene, folder: &str, name: &str, then: &str) -> (Live, Latch) {
    let (tether, latch) = (
        scene.tether(&format!("{folder}/{name}-tether")),
        scene.latch(&format!("{folder}/{name}")),
    );
    scene.script([bash(&tether.around(&format!("{}; {then}", latch.command())))]);
    let live = scene.launch(&["--sandbox", "--max-steps", "1", "--cwd", folder, "go"]).spawn();
    tether.wait_until_started();
    (live, latch)
}

#[test]
fn a_placeholder_lasts_until_the_last_run_that_uses_it_ends() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene();
        let first = held(&scene, ".", "first", "true");
        let second = held(&scene, ".", "second", "git init -q");

        for (live, latch) in [first, second] {
            latch.release();
            live.wait().exits(3);
        }

        assert!(!scene.exists(".git"));
    }
}

#[test]
fn a_placeholder_left_by_a_kill_is_no_repository_and_the_next_run_removes_it() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "The root's rule.");
        scene.shell("git init -q; mkdir sub");
        let (live, _) = held(&scene, "sub", "latch", "true");
        live.signal(Signal::KILL);
        live.wait();
        assert!(scene.exists("sub/.git"));

        assert_has(&scene.run(&["--cwd", "sub", "--show-prompt"]).stdout, "The root's rule.");
        scene.launch(&["--cwd", "sub", "--sandbox"]).results([bash("true")]);
        assert!(!scene.exists("sub/.git"));
    }
}

#[test]
fn the_network_comes_with_a_resolv_conf_that_is_a_link_into_run() {
    // A machine of that kind, made by a bubblewrap around the whole harness.
    let machine = "exec bwrap --dev-bind / / --tmpfs /etc --tmpfs /run \
        --ro-bind settings /run/net/resolv.conf --symlink ../run/net/resolv.conf /etc/resolv.conf \"$@\"";
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene();
        scene.write("settings", "# linked");
        let launch = scene.launch(&["--sandbox", "--allow-network"]).within(machine);
        launch.expect([(bash("cat /etc/resolv.conf"), "# linked")]);
    }
}
