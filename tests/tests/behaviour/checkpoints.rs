//! Checkpoints, and `/rewind`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fastrand::Rng;
use tests::calls::{background, edit, read, spawn_agent, together, write};
use tests::*;

use crate::session_log::OBEYING_MODES;

const STORE: &str = "../home/.config/harness/checkpoints";

/// Each file's type and permissions, and its bytes or where it leads.
type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn files_in(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let mode = path.symlink_metadata().unwrap().permissions().mode();
        if let Ok(target) = path.read_link() {
            files.insert(path, (mode, target.as_os_str().as_bytes().into()));
        } else if path.is_file() {
            files.insert(path.clone(), (mode, fs::read(path).unwrap()));
        } else if path.is_dir() && !path.ends_with(".git") {
            files.extend(files_in(&path));
        }
    }
    files
}

/// A process of its own for a turn that runs `command`.
fn turn(scene: &Scene, flags: &[&str], command: &str) {
    scene.script_calls([bash(command)]);
    scene.launch(flags).yolo().args(&["go"]).run().success();
}

/// Takes up the session, and types these lines.
fn later(scene: &Scene, lines: &str) -> Outcome {
    scene.launch(&["--continue"]).input(format!("{lines}\n")).run().success()
}

/// Takes up the session at a terminal, types `command`, and gives each answer to its question.
fn rewind_and_answer(scene: &Scene, command: &str, answers: &[(&str, &str)]) {
    let mut terminal = scene.launch(&["--continue"]).plain().terminal();
    terminal.wait_for("> ");
    terminal.type_line(command);
    for (question, answer) in answers {
        terminal.wait_for(question);
        terminal.wait_for("n = no)");
        terminal.type_line(answer);
    }
    terminal.wait_for("> ");
    terminal.finish().success();
}

/// Waits until a file that is changed now gets a later time than the call that has just ended.
fn until_the_clock_has_moved(scene: &Scene) {
    let now = SystemTime::now();
    while scene
        .path("../clock")
        .metadata()
        .and_then(|file| file.modified())
        .map_or(true, |time| time <= now)
    {
        scene.write("../clock", "tick");
    }
}

/// A turn in which the person does `meanwhile`, while the model thinks over the results of `calls`.
fn turn_with_a_person(scene: &Scene, flags: &[&str], calls: Reply, meanwhile: impl FnOnce()) {
    let gate = Gate::new();
    scene.script([calls, say("done").held(&gate)]);
    let live = scene.launch(flags).yolo().args(&["go"]).spawn();
    gate.wait_for(1);
    until_the_clock_has_moved(scene);
    meanwhile();
    gate.open();
    live.finish().success();
}

/// One random change: to bytes, a name, a mode, or what kind of thing a path is.
fn disturb(root: &Path, random: &mut Rng) {
    let long = "n".repeat(250);
    let mut names: Vec<&[u8]> =
        vec![b"a", b"b", b"c.txt", b"-rf", b"two words", b"new\nline", b"*", b":(top)x"];
    names.extend([
        br"back\slash",
        "\"\u{8336}\"".as_bytes(),
        b"GIT~1",
        b".hidden",
        long.as_bytes(),
    ]);
    if cfg!(target_os = "linux") {
        names.push(b"latin-\xe9");
    }
    let mut any_path = || {
        let folder = random.choice(["", "", "a", "a/b", "b"]).unwrap();
        root.join(folder).join(OsStr::from_bytes(random.choice(&names).unwrap()))
    };
    let (path, fresh) = (any_path(), any_path());
    let old = random.choice(files_in(root).into_keys().collect::<Vec<_>>()).unwrap_or(path);
    let clear = |path: &Path| {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    };
    // What stands where a folder has to go makes way.
    for folder in fresh.ancestors().skip(1).take_while(|folder| *folder != root) {
        if !folder.is_dir() {
            clear(folder);
        }
    }
    fs::create_dir_all(fresh.parent().unwrap()).unwrap();
    let contents: [&[u8]; 6] =
        [b"", b"one\n", b"two\n", b"crlf\r\nmixed\n", b"\xef\xbb\xbf$Id$", b"\0\xff\r"];
    let content = random.choice(contents).unwrap();
    let mode = random.choice([0o600, 0o644, 0o664, 0o700, 0o755, 0o444]).unwrap();
    // Some of these cannot be done to what is there, and then change nothing.
    let _ = match random.u8(0..8) {
        0 => fs::write(old, content),
        1 => fs::remove_file(old),
        2 => fs::rename(old, fresh),
        3 => fs::set_permissions(old, fs::Permissions::from_mode(mode)),
        4 => {
            clear(&fresh);
            symlink(random.choice(["no/where", "/no/where"]).unwrap(), fresh)
        }
        _ => {
            clear(&fresh);
            fs::write(fresh, content)
        }
    };
}

#[test]
fn a_wrecked_workspace_comes_back_byte_for_byte_and_so_does_the_wreck() {
    for chapter in first_and_last(26) {
        for seed in (0..6).map(|seed| seed + 100 * u64::from(chapter.number)) {
            let (scene, mut random) = (chapter.scene(), Rng::with_seed(seed));
            let root = scene.workspace.clone();
            scene.write(".gitattributes", "* text eol=lf ident\n");
            (0..40).for_each(|_| disturb(&root, &mut random));
            let mut states = vec![files_in(&root)];
            for flags in [&[][..], &["--continue"], &["--continue"]] {
                let (tether, latch) = (
                    scene.tether(&format!("../t{}", states.len())),
                    scene.latch(&format!("../l{}", states.len())),
                );
                scene.script_calls([bash(&tether.around(&latch.command()))]);
                let live = scene.launch(flags).yolo().args(&["go"]).spawn();
                tether.wait_until_started();
                (0..25).for_each(|_| disturb(&root, &mut random));
                latch.release();
                live.finish().success();
                states.push(files_in(&root));
            }

            let first = random.usize(1..=3);
            let outcome = later(&scene, &format!("/rewind {first}"));
            assert_eq!(files_in(&root), states[first - 1], "seed {seed}\n{outcome}");
            let outcome = later(&scene, "/rewind");
            assert_eq!(files_in(&root), states[3], "seed {seed}\n{outcome}");
        }
    }
}

#[test]
fn the_model_is_told_through_the_log_and_replay_needs_no_store() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.script_calls([write("new/note.txt", "hello\n")]);
        scene.script([say("I see.")]);

        let input = "Write a note.\n/checkpoints\n/diff\n/rewind\nAnd now?\n";
        let outcome = scene.launch(&[]).yolo().input(input).run().success();

        assert_has(&outcome.stdout, "  1  Write a note.\n       new/note.txt");
        assert_has(&outcome.stdout, "+++ b/new/note.txt");
        assert_has(&outcome.stdout, "Deleted new/note.txt. /rewind 2 undoes this.");
        assert!(!scene.exists("new"));
        assert_has(&scene.model.last_request().body, "The user rewound the files");
        assert_each_extends_the_last(&scene.model.requests());
        fs::remove_dir_all(scene.path(STORE)).unwrap();
        scene.assert_logs_rebuild_every_request();
        assert_has(&later(&scene, "/rewind").stderr, "no longer kept");
    }
}

#[test]
fn among_ignored_and_large_files_and_inner_repositories_only_the_agents_changes_are_undone() {
    for chapter in first_and_last(26) {
        for seed in (0..6).map(|seed| seed + 100 * u64::from(chapter.number)) {
            let (scene, mut random) = (chapter.scene(), Rng::with_seed(seed));
            // The workspace is a subfolder, and the rules on what is ignored are at the root.
            scene.shell(
                "git init -q; printf '*.local\\nbuild\\n' > .gitignore; mkdir -p app/{build,work,mine}; cd app
                 git init -q inner; touch build/{1..40}; truncate -s 11M large
                 echo old | tee a.local build/b tracked.local > inner/c; git add -f tracked.local",
            );
            let root = scene.path("app");
            let disturbed = root.join(random.choice(["work", "inner/work"]).unwrap());
            fs::create_dir_all(&disturbed).unwrap();
            (0..20).for_each(|_| disturb(&disturbed, &mut random));
            (0..10).for_each(|_| disturb(&root.join("mine"), &mut random));
            let mut expected = files_in(&root);

            let mut named = ["a.local", "build/b", "build/new", "new.local", "inner/c"];
            random.shuffle(&mut named);
            let writes = named[..3].iter().map(|path| write(path, "new"));
            let (tether, latch) = (scene.tether("../tether"), scene.latch("../latch"));
            let command = format!("echo new > tracked.local; {}", tether.around(&latch.command()));
            let gate = Gate::new();
            scene.script([together(writes).and(bash(&command)), say("done").held(&gate)]);
            let live = scene.launch(&["--cwd", "app", "go"]).yolo().spawn();
            tether.wait_until_started();
            (0..15).for_each(|_| disturb(&disturbed, &mut random));
            latch.release();
            gate.wait_for(1);
            until_the_clock_has_moved(&scene);
            for number in 0..3 {
                scene.write(&format!("app/mine/saved-{number}"), random.u8(..).to_string());
            }
            gate.open();
            live.finish().success();
            expected.extend(files_in(&root.join("mine")));

            let outcome = scene.launch(&["--cwd", "app", "--continue"]).input("/rewind\n").run();

            assert!(files_in(&root) == expected, "seed {seed}\n{outcome}");
            assert_lacks(&outcome.stderr, "warning");
        }
    }
}

#[test]
fn a_file_that_both_changed_is_put_back_only_after_a_yes() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("echo old | tee during after only > theirs");
        let edits = ["during", "after", "only"].map(|path| edit(path, "old", "agent"));
        turn_with_a_person(&scene, &[], together(edits), || scene.write("during", "person\n"));
        scene.shell("echo person | tee after > theirs");
        let texts = || scene.shell("cat during after only theirs");

        assert_has(&later(&scene, "/rewind").stderr, "changes of yours: after, during");
        assert_eq!(texts(), "person\nperson\nold\nperson\n");

        rewind_and_answer(&scene, "/rewind 1", &[("after, during may hold", "y")]);
        assert_eq!(texts(), "old\nold\nold\nperson\n");
        later(&scene, "/rewind");
        assert_eq!(texts(), "person\nperson\nold\nperson\n");
    }
}

#[test]
fn a_bare_rewind_never_undoes_the_turn_before_one_that_it_cannot_undo() {
    for chapter in from(26) {
        let unsaved = [
            (&["--continue"][..], "echo bad > local.toml"),
            (&["--continue"], "echo bad > build/7"),
            (&["--continue"], "rm build/7"),
            (&["--continue"], "echo A=2 > .env"),
            (&["--continue", "--no-checkpoints"], "touch other"),
        ];
        for (flags, command) in unsaved {
            let scene = chapter.scene();
            scene.shell("printf 'local.toml\\nbuild' > .gitignore; mkdir build; touch local.toml .env build/{1..40}");
            turn(&scene, &[], "echo good > a");
            turn(&scene, flags, command);

            let outcome = later(&scene, "/rewind");

            assert!(scene.exists("a"), "{command}");
            assert_has(&outcome.stderr, "warning");
        }
    }
}

#[test]
fn a_last_turn_whose_commands_changed_nothing_is_passed_over() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("echo build > .gitignore; mkdir build; touch build/{1..40}");
        scene.commit_all();
        turn(&scene, &[], "touch a");
        turn(&scene, &["--continue"], "git status; ls build");
        assert_has(&later(&scene, "/rewind").stdout, "Deleted a.");
    }
}

#[test]
fn what_may_be_the_only_copy_is_deleted_only_after_a_yes() {
    for chapter in from(26) {
        for (command, copy, question) in [
            ("head -c 99 large > packed; rm large", "packed", "Undo the rest, and delete packed?"),
            ("mv ../outside inside", "inside", "inside may hold changes of yours"),
        ] {
            let scene = chapter.scene();
            scene.shell("truncate -s 11M large; echo mine > ../outside");
            turn(&scene, &[], command);

            later(&scene, "/rewind");
            rewind_and_answer(&scene, "/rewind", &[(question, "n")]);
            assert!(scene.exists(copy));

            rewind_and_answer(&scene, "/rewind", &[(question, "y")]);
            assert!(!scene.exists(copy));
        }
    }
}

#[test]
fn what_changes_while_a_job_outlasts_the_turn_is_in_doubt() {
    for chapter in from(26) {
        let scene = chapter.scene();
        turn_with_a_person(&scene, &[], background("sleep 300"), || scene.write("essay", "mine"));
        assert_has(&later(&scene, "/rewind").stderr, "changes of yours: essay");
        assert!(scene.exists("essay"));
    }
}

#[test]
fn the_projects_repository_and_git_settings_play_no_part() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("echo one > file; echo '* filter=trap' > .gitattributes");
        scene.commit_all();
        scene.shell("echo staged > file; git add file; echo unstaged > file");
        scene.shell("git config --global filter.trap.clean 'touch ../marker; cat'");
        let before = files_in(&scene.workspace);

        scene.script_calls([bash("rm file")]);
        let launch = scene.launch(&[]).yolo().env("GIT_INDEX_FILE", scene.path(".git/index"));
        launch.input("go\n/rewind\n").run().success();

        assert_eq!(files_in(&scene.workspace), before);
        assert!(!scene.exists("../marker"));
    }
}

#[test]
fn what_is_left_out_is_said_once_beforehand_and_never_touched() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene
            .shell("echo build > .gitignore; mkdir build; touch build/out .env; git init -q inner");
        scene.write("large", vec![0; (10 << 20) + 1]);
        scene.script_calls([bash("rm .gitignore; echo small > large; echo A=1 > .env")]);
        scene.script_calls([bash("touch inner/new")]);

        let launch = scene.launch(&["--transcript", "log.jsonl"]).yolo();
        let outcome = launch.input("go\ngo\n/rewind 1\n").run().success();

        let said = "/rewind will not restore .env (holds secrets), build/out (ignored), \
                    large (over 10 MiB), log.jsonl (is this session's log)\n";
        assert_has(&outcome.stderr, said);
        assert_eq!(outcome.stderr.matches("will not restore").count(), 1, "{outcome}");
        assert_eq!(
            scene.shell("cat .gitignore large .env build/out; ls inner"),
            "build\nsmall\nA=1\n"
        );
        assert_eq!(Log::read(&scene.path("log.jsonl")).turn_ends().len(), 2);
    }
}

#[test]
fn a_rewind_neither_follows_a_link_nor_overwrites_what_it_could_not_save() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("mkdir folder ../outside; touch folder/file grown");
        turn(&scene, &[], "rm -r folder; echo more > grown");
        scene.shell("ln -s ../outside folder");
        scene.write("grown", vec![0; 11 << 20]);

        let outcome = later(&scene, "/rewind");

        assert_has(&outcome.stderr, "folder/file was not restored: a link is in the place");
        assert_has(&outcome.stderr, "cannot be put back: grown (over 10 MiB)");
        assert!(!scene.exists("../outside/file"));
        assert_eq!(scene.read("grown").len(), 11 << 20);
    }
}

#[test]
fn a_file_in_a_folder_that_was_closed_is_left_out_and_keeps_its_permissions() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("mkdir closed; touch a b closed/key; chmod 600 closed/key");
        turn(&scene, &[], "true");
        let before = files_in(&scene.workspace);

        scene.shell("chmod 000 closed");
        scene.script_calls([bash("chmod 755 closed; rm a")]);
        scene.launch(&["--continue", "go"]).yolo().within(OBEYING_MODES).run().success();
        later(&scene, "/rewind");

        assert_eq!(files_in(&scene.workspace), before);
    }
}

#[test]
fn a_kill_in_the_middle_of_a_rewind_loses_nothing() {
    for chapter in first_and_last(26) {
        let scene = chapter.scene();
        scene.shell("echo old | tee a > z; head -c 600000 /dev/zero > m");
        let original = files_in(&scene.workspace);
        turn(&scene, &[], "echo new | tee a m > z");

        let wrecked = files_in(&scene.workspace);

        // The kernel kills the harness when it has put back `a` and half of `m`. Git may write more.
        let git = scene.shell("command -v git");
        scene.write(
            "../bin/git",
            format!("#!/bin/bash\nulimit -Sf unlimited\nexec {} \"$@\"\n", git.trim()),
        );
        let limited = r#"chmod +x ../bin/git; PATH=$PWD/../bin:$PATH; ulimit -c 0; ulimit -Sf 300; exec "$@""#;
        let killed = scene.launch(&["--continue"]).within(limited).input("/rewind\n").run();
        assert_eq!(killed.code, None, "{killed}");
        assert_eq!(scene.shell("cat a m z"), "old\nnew\nnew\n");

        rewind_and_answer(&scene, "/rewind", &[("a may hold", "y")]);
        assert_eq!(files_in(&scene.workspace), wrecked);
        rewind_and_answer(&scene, "/rewind 1", &[("a may hold", "y")]);
        assert_eq!(files_in(&scene.workspace), original);
    }
}

#[test]
fn a_turn_that_was_cancelled_or_killed_can_be_rewound() {
    for chapter in from(26) {
        for signal in [Signal::INT, Signal::KILL] {
            let scene = chapter.scene();
            scene.write("file", "mine");
            let tether = scene.tether("../tether");
            scene.script([bash(&format!("rm file; {}", tether.around("sleep 300")))]);
            let live = scene.launch(&["go"]).yolo().spawn();
            tether.wait_until_started();
            live.signal(signal);
            live.finish();

            later(&scene, "/rewind");

            assert_eq!(scene.read("file"), "mine");
        }
    }
}

#[test]
fn a_childs_changes_and_a_clean_of_untracked_files_are_rewound_too() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.commit_all();
        scene.write("untracked", "mine");
        scene.script_calls([spawn_agent("editor", "Write.")]);
        scene.model.script_for(EDITOR, [write("child", "x"), say("done")]);
        scene.script_calls([bash("test -e child && git clean -fdxq")]);

        let outcome = scene.launch(&[]).yolo().input("go\ngo\n/checkpoints\n/rewind 1\n").run();

        assert_has(&outcome.stdout, "  1  go\n       child\n  2  go\n       child, untracked");
        assert_eq!(scene.shell("ls"), "untracked\n");
    }
}

#[test]
fn a_turn_that_can_change_nothing_saves_nothing() {
    for chapter in from(26) {
        for (flags, call) in [
            (&[][..], read("file")),
            (&[], bash("touch denied")),
            (&["--dry-run"], write("file", "x")),
            (&["--yolo", "--no-checkpoints"], bash("touch marker")),
        ] {
            let scene = chapter.scene();
            scene.launch(flags).results([call]);
            assert!(!scene.exists(STORE), "with {flags:?}");
            assert!(scene.log().types_of(&["checkpoint/"]).is_empty());
        }
    }
}

#[test]
fn a_wrong_number_a_dry_run_and_a_broken_store_are_warnings() {
    for chapter in from(26) {
        let scene = chapter.scene();
        turn(&scene, &[], "touch marker");
        let outcome = later(&scene, "/rewind 0\n/rewind 2\n/diff x");
        assert_eq!(outcome.stderr.matches("there is no checkpoint").count(), 3, "{outcome}");
        let dry = scene.launch(&["--continue", "--dry-run"]).input("/rewind\n").run().success();
        assert_has(&dry.stderr, "leave out --dry-run");

        scene.shell(&format!("rm -r {STORE}; touch {STORE}"));
        scene.script_calls([bash("touch second")]);
        let launch = scene.launch(&["go"]).yolo();
        assert_has(&launch.run().success().stderr, "this turn cannot be rewound");
        assert!(scene.exists("marker") && scene.exists("second"));
    }
}

#[test]
fn the_store_drops_its_oldest_snapshots() {
    for chapter in first_and_last(26) {
        let scene = chapter.scene();
        scene.write("file", "first");
        turn(&scene, &[], "echo second > file");
        turn(&scene, &["--continue"], "echo third > file");
        // As many references as a hundred more turns would leave.
        let fill =
            "newest=$(ls | tail -n 1); for n in {100..299}; do cp $newest ${newest%.*}$n.0; done";
        scene.shell(&format!("cd {STORE}/*.git/refs/snapshots; {fill}"));
        let objects = format!(
            "cd {STORE}/*.git; git --git-dir=. cat-file --batch-all-objects --batch | tr -d '\\0'"
        );
        assert_has(&scene.shell(&objects), "first");

        turn(&scene, &["--continue"], "echo fourth > file");

        assert_lacks(&scene.shell(&objects), "first");
        assert_has(&later(&scene, "/rewind 1\n/rewind").stderr, "no longer kept");
        assert_eq!(scene.read("file"), "third\n");
    }
}

#[test]
fn a_file_that_was_left_out_is_not_removed_under_its_new_name() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("echo out >.gitignore; mkdir out; echo data >out/a; echo A=1 >.env");
        turn(&scene, &[], "mv .env env.bak; mv out kept; touch junk");

        let outcome = later(&scene, "/rewind");

        assert_eq!([scene.read("env.bak"), scene.read("kept/a")], ["A=1\n", "data\n"]);
        assert!(!scene.exists("junk"));
        assert_has(&outcome.stderr, "it used to be .env");
    }
}

#[test]
fn after_a_crash_nothing_is_deleted_or_overwritten_unasked() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.script([bash("touch made; kill -9 $PPID")]);
        scene.run(&["--yolo", "go"]);
        scene.write("mine", "notes");

        assert_has(&later(&scene, "/rewind").stderr, "changes of yours: made, mine");

        assert_eq!(scene.read("mine"), "notes");
    }
}
