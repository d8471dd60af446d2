//! A merge that is stopped at any point is whole or absent, and all uncommitted work survives it.
//!
//! The points are each git command that the merge runs, and each file that it checks out.
//! These are slow, so they run on s16 alone. The later chapters have the same plumbing for a merge.

use std::{env, thread};

use tests::calls::*;
use tests::*;

const COMMITTED: &str = "mkdir -p mine work/folder; cd mine
    for name in edited staged both deleted removed renamed assumed skipped stashed script; do
        echo $name >$name
    done
    cd ../work; echo ignored >../.gitignore; ln -s folder link
    for name in one two gone becomes-folder folder/file; do echo old >$name; done";

/// It changes, adds and removes files, and turns files, folders and links into one another.
const MEMBERS_WORK: &str =
    "cd work; seq 9000 | tee one two >three; rm -r gone becomes-folder folder link
    mkdir -p becomes-folder deep/er link; echo a | tee becomes-folder/a deep/er/a link/file
    ln -s ../mine folder";

/// A commit, so that the two sides have parted, and then every sort of uncommitted work.
const PERSONS_WORK: &str = "cd mine; touch later; git add later; git commit -qm later
    echo mine >stashed; git stash -q
    git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped
    for name in edited staged both assumed skipped added intended untracked ignored; do
        echo mine >$name
    done
    git add staged both added; git add -N intended; echo again >>both
    rm deleted; git rm -q removed; git mv renamed moved; chmod +x script; ln -s edited link";

const LIST: &str = r#"list() {
        find $1 | sort | while read -r path; do
            echo $(ls -ld $path | cut -c1-10) $path $(readlink $path) $(test -f $path && cksum <$path)
        done
        git ls-files --stage -v $1
    }"#;

/// The person's files, index entries and stash, and any lock or merge that git has left open.
const MINE: &str = "list mine; git stash list; find .git -name '*.lock' -o -name MERGE_HEAD";
/// What a merge changes.
const MERGED: &str = "list work; git rev-parse HEAD^{tree}";

/// Each signals the harness's process group, as a terminal would. The third is one Ctrl-C.
const STOPS: [&str; 4] = [
    "while kill -KILL -- -$group; do sleep 0.02; done",
    "while kill -HUP -- -$group; do sleep 0.02; done",
    "kill -INT -- -$group",
    "while kill -INT -- -$group; do sleep 0.02; done",
];

fn state(scene: &Scene, part: &str) -> String {
    scene.shell(&format!("{LIST}; {part}"))
}

/// A repository where `ann` has finished and the person has gone on working, to be merged many times.
struct Trial {
    scene: Scene,
    mine: String,
    absent: String,
    whole: String,
}

impl Trial {
    fn new(chapter: &'static Chapter) -> Trial {
        let scene = chapter.scene();
        scene.shell(COMMITTED);
        scene.commit_all();
        scene.model.script_for(&named("ann"), [bash(MEMBERS_WORK), say("Finished.")]);
        scene.results([member("ann", "editor").and(receive())]);
        scene.shell(PERSONS_WORK);
        scene.shell("cp -a . ../start");
        let (mine, absent) = (state(&scene, MINE), state(&scene, MERGED));

        let lead = computed(
            |request| if request.results().is_empty() { merge("ann") } else { say("Done.") },
        );
        scene.script([lead.forever()]);
        scene.run(&["--yolo", "go"]).success();
        assert_eq!(scene.read("work/deep/er/a"), "a\n");
        let whole = state(&scene, MERGED);
        Trial { scene, mine, absent, whole }
    }

    fn put_in_place(&self, copy: &str) {
        self.scene.shell(&format!("find . -mindepth 1 -delete; cp -a {copy}/. ."));
    }

    /// A `PATH` on which each git command runs `hook` first.
    fn path_with_git(&self, hook: &str) -> String {
        let git = self.scene.shell("command -v git");
        self.scene
            .write("../bin/git", format!("#!/bin/bash\n{hook}\nexec '{}' \"$@\"", git.trim()));
        self.scene.shell("chmod +x ../bin/git");
        format!("{}/../bin:{}", self.scene.workspace.display(), env::var("PATH").unwrap())
    }

    /// Stops the harness at that point. False if the run was over before it.
    fn stop_at(&self, point: usize, stop: &str, counts_commands: bool) -> bool {
        let scene = &self.scene;
        self.put_in_place("../start");
        let top = scene.workspace.parent().unwrap().display();
        let hook = format!(
            r#"echo >>'{top}/count'; group=$(cat '{top}/group')
            if [ $(wc -l <'{top}/count') -eq {point} ]; then {stop}; fi 2>/dev/null"#
        );
        scene.write("../count", "");
        scene.write("../filter", format!("{hook}\ncat"));
        scene.shell(
            r#"echo 'work/** filter=stop' >.git/info/attributes; git config --global filter.stop.clean cat
            git config --global filter.stop.smudge "bash '$PWD/../filter'""#,
        );
        let path = self.path_with_git(if counts_commands { &hook } else { "" });
        // On a terminal it leads a process group of its own. Git may outlive it, and holds the tether.
        scene.shell("rm -f ../tether");
        let tether = scene.tether("../tether");
        let start = tether.around(r#"echo $$ >../group; exec "$@""#);
        scene.launch(&["--yolo", "go"]).env("PATH", path).within(&start).terminal().wait();
        tether.wait_until_gone();

        let was_stopped = scene.read("../count").len() >= point;
        scene.write("../filter", "cat");
        self.check(&format!("`{stop}` at point {point}"));
        was_stopped
    }

    /// Merges on a small disk of its own, with that many kilobytes free. True if the merge is whole.
    fn merge_with_room(&self, kilobytes: usize) -> bool {
        let inside = format!(
            r#"cp -a ../start/. .; cat /dev/zero >.git/filler; truncate -s -{kilobytes}K .git/filler
            "$@"; rm .git/filler; cp -a . ../end"#
        );
        self.scene.write("../inside", inside);
        self.scene.shell("rm -rf ../end ../log.jsonl");
        let small_disk = r#"exec bwrap --dev-bind / / --size 4000000 --tmpfs "$PWD" --chdir "$PWD" bash ../inside "$@""#;
        self.scene
            .launch(&["--yolo", "--transcript", "../log.jsonl", "go"])
            .within(small_disk)
            .run()
            .success();
        let said = self.scene.model.last_request().last_result();

        self.put_in_place("../end");
        let is_whole = self.check(&format!("{kilobytes} kB free, and the result {said}"));
        assert_eq!(said.starts_with("Merged"), is_whole, "{said}");
        is_whole
    }

    /// True if the merge is whole. If it is absent, a second try must make it whole.
    fn check(&self, case: &str) -> bool {
        let scene = &self.scene;
        assert_eq!(state(scene, MINE), self.mine, "{case}");
        let merged = state(scene, MERGED);
        if merged == self.whole {
            return true;
        }
        assert_eq!(merged, self.absent, "{case}");
        let again = scene.run(&["--yolo", "go"]).success();
        assert_eq!(state(scene, MERGED), self.whole, "a second try after {case}\n{again}");
        assert_eq!(state(scene, MINE), self.mine, "a second try after {case}");
        false
    }
}

#[test]
fn a_signal_while_files_are_being_written_leaves_the_merge_whole() {
    for chapter in only(16) {
        let trial = Trial::new(chapter);
        for (point, stop) in (2..).zip(STOPS) {
            assert!(trial.stop_at(point, stop, false));
        }
    }
}

#[test]
fn a_file_that_the_person_saves_just_before_git_looks_is_not_put_back() {
    for chapter in only(16) {
        let trial = Trial::new(chapter);
        let scene = &trial.scene;
        trial.put_in_place("../start");
        let save = "echo mine >new; mv new work/one; echo mine >work/three";
        let path = trial.path_with_git(&format!(r#"case "$*" in *--ff-only*) {save};; esac"#));

        scene.launch(&["--yolo", "go"]).env("PATH", path).run().success();

        assert_has(&scene.model.last_request().last_result(), "Not merged");
        assert_eq!(scene.shell("cat work/one work/two work/three"), "mine\nold\nmine\n");
    }
}

#[test]
#[ignore = "slow"]
fn each_signal_at_each_point_leaves_the_merge_whole_or_absent() {
    for chapter in only(16) {
        thread::scope(|scope| {
            for stop in STOPS {
                scope.spawn(move || {
                    let trial = Trial::new(chapter);
                    let points = (1..).take_while(|point| trial.stop_at(*point, stop, true));
                    assert!(points.count() > 20, "too few points for `{stop}`");
                });
            }
        });
    }
}

#[test]
fn a_disk_that_fills_at_any_point_leaves_the_merge_whole_or_absent() {
    for chapter in if_sandbox_works(only(16)) {
        let trial = Trial::new(chapter);
        let enough = (0..1000).step_by(16).find(|kilobytes| trial.merge_with_room(*kilobytes));
        assert!(enough > Some(100), "the merge was whole with {enough:?} kB free");
    }
}
