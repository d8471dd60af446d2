//! Checkpoints, and `/rewind`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use tests::calls::{read, spawn_agent, write};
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
        } else if path.is_dir() && !path.ends_with(".harness") {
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
        assert_has(&outcome.stdout, "Restored new/note.txt. /rewind 2 undoes this.");
        assert!(!scene.exists("new"));
        assert_has(&scene.model.last_request().body, "The user rewound the files");
        assert_each_extends_the_last(&scene.model.requests());
        fs::remove_dir_all(scene.path(STORE)).unwrap();
        scene.assert_logs_rebuild_every_request();
        assert_has(&later(&scene, "/rewind").stderr, "no longer kept");
    }
}

#[test]
fn the_persons_later_edits_stay_or_can_be_brought_back() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("echo old | tee shared > theirs");
        turn(&scene, &[], "echo agent > shared");
        scene.shell("echo person | tee shared theirs > fresh");

        let outcome = later(&scene, "/rewind");

        assert_eq!(scene.shell("cat shared theirs fresh"), "old\nperson\nperson\n");
        assert_has(&outcome.stdout, "Your own later edits to shared");
        later(&scene, "/rewind");
        assert_eq!(scene.read("shared"), "person\n");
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

        let said = "/rewind will not restore .env (holds secrets), build (ignored), \
            inner (a repository of its own), large (over 10 MiB), log.jsonl (is this session's log)\n";
        assert_has(&outcome.stderr, said);
        assert_eq!(outcome.stderr.matches("will not restore").count(), 1, "{outcome}");
        assert_eq!(
            scene.shell("cat .gitignore large .env build/out inner/new"),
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
        assert_has(&outcome.stderr, "grown was not restored");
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
        scene.write("a", "the person's");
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

        later(&scene, "/rewind");
        assert_eq!(files_in(&scene.workspace), wrecked);
        later(&scene, "/rewind 1");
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
        scene.script_calls([bash("test -e child && git clean -fdq")]);

        let outcome = scene.launch(&[]).yolo().input("go\ngo\n/checkpoints\n/rewind 1\n").run();

        assert_has(&outcome.stdout, "  1  go\n       child\n  2  go\n       child, untracked");
        assert_eq!(scene.shell("ls"), "untracked\n");
    }
}

#[test]
fn a_command_that_deletes_the_log_too_leaves_a_way_to_the_files() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.shell("git init -q; echo mine > notes; echo 'notes export-ignore' > .gitattributes");
        scene.script([bash("git clean -fdxq")]);

        let launch = scene.launch(&["go"]).yolo().env("HARNESS_HOME", scene.path("../it's home"));
        let outcome = launch.run().exits(1);

        assert!(!scene.exists("notes"));
        let command = outcome.stderr.lines().find(|line| line.starts_with("  git ")).unwrap();
        assert_eq!(scene.shell(&format!("{command}; tar -xOf before.tar notes")), "mine\n");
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
fn after_a_crash_the_person_is_told_that_a_rewind_may_have_taken_their_edits() {
    for chapter in from(26) {
        let scene = chapter.scene();
        scene.script([bash("touch made; kill -9 $PPID")]);
        scene.run(&["--yolo", "go"]);
        scene.write("mine", "notes");

        assert_has(&later(&scene, "/rewind").stdout, "may have been yours");
        later(&scene, "/rewind");
        assert_eq!(scene.read("mine"), "notes");
    }
}
