//! A named editor's checkout and branch, with real git.

use tests::calls::*;
use tests::*;

/// A repository whose one commit holds `a.txt`.
fn repository(chapter: &'static Chapter) -> Scene {
    let scene = chapter.scene();
    scene.write("a.txt", "first\n");
    scene.commit_all();
    scene
}

/// Scripts the editor `ann` to make these calls, and gives the lead's calls that wait for her.
fn ann(scene: &Scene, calls: Reply) -> Reply {
    scene.model.script_for(&named("ann"), [calls, say("Finished.")]);
    member("ann", "editor").and(receive())
}

fn results_of_ann(scene: &Scene) -> Vec<String> {
    scene.model.requests_for(&named("ann"))[1].results()
}

fn branches(scene: &Scene) -> String {
    scene.shell("git branch --list 'harness/*' --format='%(refname:short)'")
}

#[test]
fn an_editor_starts_from_head_in_its_own_checkout_and_a_merge_brings_its_work() {
    for chapter in from(16) {
        let scene = repository(chapter);
        scene.shell("git switch -qc local; echo committed >local.txt");
        scene.commit_all();
        scene.write("a.txt", "uncommitted\n");
        let escape = write("../../../marker", "");
        let work = together([bash("pwd; cat *.txt"), escape, write("b.txt", "by ann")]);

        let results = scene.results([ann(&scene, work), read("b.txt"), merge("ann")]);

        let own = results_of_ann(&scene);
        assert_has(&own[0], "work/.harness/worktrees/ann\nfirst\ncommitted\n");
        assert_has(&own[1], "outside the workspace");
        assert_has(&results[0], "and submodules stay behind");
        assert_has(&results[2], "Error: ");
        assert_has(&results[3], "b.txt");
        assert_eq!([scene.read("a.txt"), scene.read("b.txt")], ["uncommitted\n", "by ann"]);
        assert_eq!(scene.shell("git status --short; ls .harness/worktrees"), " M a.txt\n");
        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn a_reviewer_can_read_a_worktree_but_no_file_tool_changes_it() {
    for chapter in from(16) {
        let scene = repository(chapter);
        let path = |name: &str| format!(".harness/worktrees/ann/{name}");
        let looks = [read(&path("b.txt")), grep("by ann", &path("")), glob(&path("*.txt"))];
        scene.model.script_for(&named("rex"), [together(looks), say("Fine.")]);

        let results = scene.results([
            ann(&scene, write("b.txt", "by ann").and(bash("echo A=b >.env"))),
            member("rex", "reviewer").and(receive()),
            together([write(&path("b.txt"), ""), read(&path(".env")), read(&path("../../x"))]),
        ]);

        let seen = scene.model.requests_for(&named("rex"))[1].results();
        assert_has(&seen[0], "by ann");
        seen[1..].iter().for_each(|result| assert_has(result, &path("b.txt")));
        results[4..].iter().for_each(|result| assert_has(result, "off limits"));
    }
}

#[test]
fn a_workspace_that_is_a_subfolder_is_the_same_subfolder_for_the_editor() {
    for chapter in from(16) {
        let scene = chapter.scene();
        scene.write("app/a.txt", "first\n");
        scene.commit_all();
        let work = ann(&scene, edit("a.txt", "first", "second").and(write("../marker", "")));

        scene.launch(&["--cwd", "app"]).yolo().results([work, merge("ann")]);

        assert_has(&results_of_ann(&scene)[1], "outside the workspace");
        assert_eq!(scene.read("app/a.txt"), "second\n");
        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn a_merge_is_asked_for_with_its_diff() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.script_calls([ann(&scene, write("b.txt", "by ann\n")), merge("ann")]);

        let mut live = scene.launch(&["--allow", "write", "go"]).terminal();
        let question = live.wait_for("Allow merge_agent?");
        assert_has(&question, "| +by ann");
        assert_has(&question, "commits to the current branch, and runs no git hooks");
        live.type_line("n");
        live.wait().success();

        assert!(!scene.exists("b.txt"));
        assert_eq!(branches(&scene), "harness/ann\n");
    }
}

#[test]
fn a_conflict_is_reported_and_touches_nothing_of_the_persons() {
    for chapter in from(16) {
        let scene = repository(chapter);
        scene.write("notes.txt", "old\n");
        scene.commit_all();
        let work = ann(&scene, write("a.txt", "by ann\n").and(write("b.txt", "")));
        let meanwhile = "echo mine >a.txt; git -c user.name=a -c user.email=a@b commit -qam mine
            echo unsaved >notes.txt";

        let results = scene.results([work, bash(meanwhile), merge("ann")]);

        assert_has(&results[3], "Error: Not merged");
        assert_has(&results[3], "conflicts in:\na.txt");
        assert_eq!(scene.shell("git status --short; cat *.txt"), " M notes.txt\nmine\nunsaved\n");
        assert!(!scene.exists(".git/MERGE_HEAD"));
        assert_eq!(scene.shell("git show harness/ann:a.txt"), "by ann\n");
    }
}

#[test]
fn a_merge_overwrites_nothing_that_the_person_has_not_committed() {
    for chapter in first_and_last(16) {
        // A changed file, one that git does not know, and one that it ignores.
        for name in ["a.txt", "untracked.txt", "ignored.txt"] {
            let scene = repository(chapter);
            scene.write(name, "mine");
            scene.write(".gitignore", "ignored.txt");

            // With a commit of the person's, it takes a real merge to bring the two together.
            let commit = bash("git -c user.name=a -c user.email=a@b commit -qm mine --allow-empty");
            let results = scene.results([ann(&scene, write(name, "by ann")), commit, merge("ann")]);

            assert_has(&results[3], "Error: Not merged. harness/ann is kept");
            assert_eq!(scene.read(name), "mine");
        }
    }
}

#[test]
fn a_merge_that_the_person_has_under_way_is_left_alone() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.shell(
            "git switch -qc other; git commit -qm other --allow-empty; git switch -q main
            git merge -q --no-ff --no-commit other",
        );

        let results = scene.results([ann(&scene, write("b.txt", "")), merge("ann")]);

        assert_has(&results[2], "a merge of their own");
        assert!(scene.exists(".git/MERGE_HEAD"));
    }
}

#[test]
fn unmerged_work_is_never_deleted_even_if_the_editor_committed_it_or_left_its_branch() {
    for chapter in first_and_last(16) {
        let commit = "touch marker; git add .; git -c user.name=a -c user.email=a@b commit -qm own";
        let cases = [
            (commit, "kept on the branch harness/ann"),
            ("git switch -q --detach; touch marker", "worktrees/ann: marker"),
        ];
        for (command, kept) in cases {
            let scene = repository(chapter);
            scene.script_calls([ann(&scene, bash(command))]);

            let outcome = scene.run(&["--yolo", "go"]).success();
            let again = scene.result(member("ann", "editor"));

            assert_has(&outcome.stderr, kept);
            assert_has(&again, "may hold unmerged work");
            assert!(scene.exists(".harness/worktrees/ann/marker"));
        }
    }
}

#[test]
fn after_a_crash_the_next_process_can_merge_even_what_was_not_committed() {
    for chapter in first_and_last(16) {
        let (scene, gate) = (repository(chapter), Gate::new());
        scene.model.script_for(&named("ann"), [write("b.txt", "by ann"), say("").held(&gate)]);
        scene.script([member("ann", "editor").and(receive())]);
        let mut live = scene.launch(&["go"]).yolo().spawn();
        live.wait_for("* receive");
        gate.wait_for(1);
        live.signal(Signal::KILL);
        live.wait();

        assert_has(&scene.run(&["--continue"]).success().stderr, "worktrees/ann: b.txt");
        let calls = [receive(), send("ann", "ping"), member("ann", "editor"), merge("ann")];
        let results = scene.launch(&["--continue"]).yolo().results([together(calls)]);

        assert_has(&scene.model.last_request().user_texts()[1], "stopped.\nNote: files");
        assert_has(&results[2], "nobody is at work");
        assert_has(&results[3], "no member");
        assert_has(&results[4], "may hold unmerged work");
        assert_eq!(scene.read("b.txt"), "by ann");
        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn a_worktree_that_was_deleted_by_hand_can_be_merged_and_frees_its_name() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.results([ann(&scene, write("b.txt", "by ann"))]);
        std::fs::remove_dir_all(scene.path(".harness")).unwrap();

        let results = scene.results([merge("ann"), ann(&scene, read("b.txt")), merge("ann")]);

        assert_eq!(scene.read("b.txt"), "by ann");
        assert_has(&results[1], "Started `ann`");
        assert_has(&results[3], "no changes to merge");
    }
}

#[test]
fn an_editor_is_refused_where_its_work_could_not_be_merged() {
    for chapter in first_and_last(16) {
        let scene = chapter.scene();
        let refused = |flags: &[&str], why: &str| {
            scene.launch(flags).expect([(member("ann", "editor"), why)]);
        };
        refused(&[], "needs a git repository with a commit");
        scene.shell("git init -q; mkdir scratch; echo scratch >.gitignore");
        refused(&[], "needs a git repository with a commit");
        scene.commit_all();
        refused(&["--cwd", "scratch"], "Git ignores this folder");
        refused(&["--plan"], "this run changes nothing");
        refused(&["--dry-run"], "this run changes nothing");
        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn in_the_sandbox_an_editor_writes_only_in_its_worktree_and_the_harness_commits() {
    for chapter in if_sandbox_works(first_and_last(16)) {
        let scene = repository(chapter);
        let work = bash("echo by ann >b.txt; touch ../../../marker ../../../.git/marker; : >.git");

        let launch = scene.launch(&["--sandbox", "--allow", "merge_agent"]);
        launch.results([ann(&scene, work), merge("ann")]);

        assert_eq!(results_of_ann(&scene)[0].matches("Read-only file system").count(), 3);
        assert_eq!(scene.read("b.txt"), "by ann\n");
        assert_eq!(scene.shell("git status --short; ls .harness/worktrees"), "");
    }
}

#[test]
fn the_harness_runs_no_hook_of_the_repository() {
    for chapter in from(16) {
        let scene = repository(chapter);
        scene.shell(
            r#"mkdir -p .git/hooks; cd .git/hooks
            printf '#!/bin/sh\ntouch "%s/marker"\n' "$HOME" >monitor; chmod +x monitor
            for hook in pre-commit prepare-commit-msg commit-msg post-commit post-checkout \
                pre-merge-commit post-merge post-index-change reference-transaction; do
                ln -s monitor $hook
            done
            git config core.fsmonitor "$PWD/monitor""#,
        );

        scene.results([ann(&scene, write("b.txt", "")), merge("ann")]);

        assert!(scene.exists("b.txt") && !scene.exists("../home/marker"));
        scene.commit_all();
        assert!(scene.exists("../home/marker"), "the hooks do not run for plain git either");
    }
}

/// Makes a repository in `nested`, whose filter leaves a marker if git looks at its files.
const NESTED: &str = r#"git init -q nested; cd nested; echo '* filter=mark' >.gitattributes
    git add .; git -c user.name=a -c user.email=a@b commit -qm nested
    git config filter.mark.clean 'touch "$HOME/marker"; cat'; touch -t 200101010000 .gitattributes"#;

#[test]
fn the_harness_runs_no_program_that_a_nested_repository_names() {
    for chapter in from(16) {
        let scene = repository(chapter);
        let first = ann(&scene, bash(NESTED));
        scene.model.script_for(&named("ann"), [write("b.txt", ""), say("Finished.")]);

        scene.results([first, send("ann", "More.").and(receive()), merge("ann")]);

        assert!(scene.exists("b.txt") && !scene.exists("../home/marker"));
        scene.shell("git -C .harness/worktrees/ann status");
        assert!(scene.exists("../home/marker"), "the filter does not run for plain git either");
    }
}

/// Names a program in each way that git has. Each leaves a marker.
const TRAPS: &str = r#"trap='touch "$HOME/marker"; cat'
    git config "filter.$FILTER.clean" "$trap"; git config "filter.$FILTER.smudge" "$trap"
    git config merge.mine.driver "$trap"; git config diff.mine.textconv "$trap"
    printf '[filter "branch"]\nsmudge = "touch $HOME/marker; cat"' >.git/on-branch
    git config 'includeIf.onbranch:harness/**.path' on-branch
    printf '* filter=%s merge=mine diff=mine\nc.txt filter=branch' "$FILTER" >.git/info/attributes
    touch -t 200101010000 a.txt"#;

#[test]
fn the_harness_runs_no_program_that_the_repository_itself_names() {
    for chapter in first_and_last(16) {
        for filter in ["mine", "lfs", "a=b.c", r"$'caf\xe9'"] {
            let scene = repository(chapter);
            scene.write("c.txt", "c");
            scene.commit_all();
            scene.shell(&format!("FILTER={filter}\n{TRAPS}"));

            let results = scene.results([ann(&scene, write("b.txt", "by ann")), merge("ann")]);
            if chapter.number >= 18 {
                assert_has(&scene.result(status()), "## main");
            }

            assert_has(results.last().unwrap(), "Merged");
            assert_eq!(scene.read("b.txt"), "by ann");
            assert!(!scene.exists("../home/marker"), "{filter}");
            scene.shell("touch -t 200201010000 a.txt; git status");
            assert!(scene.exists("../home/marker"), "the filter does not run for plain git either");
        }
    }
}

#[test]
fn a_merge_driver_of_the_repository_is_a_conflict() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.results([ann(&scene, write("a.txt", "by ann"))]);
        scene.shell(&format!("echo mine >a.txt; git commit -qam mine; FILTER=mine\n{TRAPS}"));

        assert_has(&scene.result(merge("ann")), "conflicts in:\na.txt");
        assert!(!scene.exists("../home/marker"));
    }
}

#[test]
fn a_file_whose_filter_is_required_is_never_committed_without_it() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.shell(
            "echo '*.private filter=crypt' >.git/info/attributes
            git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.required true",
        );

        let results = scene.results([ann(&scene, write("b.private", "plain")), merge("ann")]);

        assert_has(results.last().unwrap(), "needs this repository's filter `crypt`");
        assert_eq!(scene.shell("git log --all --format=%h -- b.private"), "");
        assert_eq!(scene.read(".harness/worktrees/ann/b.private"), "plain");
    }
}

#[test]
fn nor_does_a_merge_into_a_dirty_checkout_that_holds_one() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.results([ann(&scene, write("b.txt", ""))]);
        scene.shell(&format!("({NESTED}); git add nested; git commit -qm link; echo more >>a.txt"));

        assert_has(&scene.result(merge("ann")), "Merged");
        if chapter.number >= 18 {
            assert_has(&scene.result(status()), "## main");
        }

        assert!(!scene.exists("../home/marker"));
    }
}

#[test]
fn plain_files_cannot_make_the_workspace_a_repository_with_settings_of_its_own() {
    for chapter in first_and_last(16) {
        let scene = chapter.scene();
        scene.write(".gitattributes", "* filter=mark");
        scene.commit_all();
        scene.shell(
            r#"git config core.worktree "$PWD"; git config filter.mark.clean 'touch "$HOME/marker"; cat'
            git config filter.mark.smudge 'touch "$HOME/marker"; cat'
            mv .git/* .; rmdir .git; touch -t 200101010000 .gitattributes"#,
        );

        scene.expect([(member("ann", "editor"), "needs a git repository")]);

        assert!(!scene.exists("../home/marker"));
        scene.shell("git status");
        assert!(scene.exists("../home/marker"), "the filter does not run for plain git either");
    }
}

#[test]
fn another_harness_can_neither_take_nor_merge_a_live_members_worktree() {
    for chapter in first_and_last(16) {
        let (scene, gate) = (repository(chapter), Gate::new());
        let work = [write("b.txt", "by ann").held(&gate), say("Finished.")];
        scene.model.script_for(&named("ann"), work);
        scene.script([member("ann", "editor").and(receive())]);
        let mut live = scene.launch(&["go"]).yolo().spawn();
        live.wait_for("* receive");
        gate.wait_for(1);

        let refusals = scene.results([member("ann", "editor"), merge("ann")]);
        scene.script_calls([merge("ann")]);
        gate.open();
        live.wait().success();

        refusals.iter().for_each(|refusal| assert_has(refusal, "Another harness is using"));
        assert_eq!(scene.read("b.txt"), "by ann");
    }
}

#[test]
fn a_file_that_is_in_no_commit_is_named_and_never_deleted() {
    let cases = [
        ("mkdir out; echo work >out/report", "out/report"),
        ("echo work >module/fix.c", "module/fix.c"),
        ("git update-index --assume-unchanged a.txt; echo work >a.txt", "a.txt"),
        ("git update-index --skip-worktree a.txt; echo work >a.txt", "a.txt"),
    ];
    for chapter in first_and_last(16) {
        for (command, file) in cases {
            let scene = repository(chapter);
            scene.shell(
                "echo out >.git/info/exclude; git config status.showUntrackedFiles no; mkdir module
                git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module
                git commit -qm module",
            );
            scene.script_calls([ann(&scene, bash(command).and(write("b.txt", ""))), merge("ann")]);

            let outcome = scene.run(&["--yolo", "go"]).success();

            assert!(scene.exists("b.txt"));
            assert_eq!(scene.read(&format!(".harness/worktrees/ann/{file}")), "work\n");
            let kept = format!(".harness/worktrees/ann: {file}");
            let results = scene.model.last_request().results();
            results[1..].iter().for_each(|result| assert_has(result, &kept));
            assert_has(&outcome.stderr, &kept);
            if chapter.number >= 18 {
                assert_has(outcome.stdout.split_once("Handoff").unwrap().1, &kept);
            }
            assert_has(&scene.model.requests_for(&named("ann"))[0].body, "submodules are empty");
        }
    }
}

#[test]
fn the_persons_settings_give_the_commits_a_name_and_change_nothing_else() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.shell(
            "set() { git config --global $*; }; set user.name Pat; set user.email pat@example.invalid
            set core.fsyncObjectFiles true; set core.ignoreStat true; set color.ui always
            set merge.ff false; set pull.twohead ours; set branch.main.mergeOptions -sours
            set commit.gpgSign true; set branch.autoSetupMerge always; git tag harness/ann",
        );
        let commit = bash("touch mine; git add mine; git commit -qm mine --no-gpg-sign");

        let results = scene.results([ann(&scene, write("a.txt", "by ann")), commit, merge("ann")]);

        assert!(results[3].ends_with("runs no git hooks. Files changed:\na.txt"), "{results:?}");
        assert_eq!(scene.shell("git show HEAD:a.txt HEAD:mine; git status -s"), "by ann");
        let log = scene.shell("git log -3 --format='%an %cn %ce'");
        assert_eq!(log, "Pat Pat pat@example.invalid\n".repeat(3));
        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn nothing_is_merged_onto_a_detached_head() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.shell("git switch -q --detach");

        let results = scene.results([ann(&scene, write("b.txt", "")), merge("ann")]);

        assert_has(&results[2], "HEAD is detached");
        assert_eq!(branches(&scene), "harness/ann\n");
    }
}

#[test]
fn a_checkout_that_fails_leaves_no_branch() {
    for chapter in first_and_last(16) {
        let scene = repository(chapter);
        scene.shell(
            "echo '* filter=broken' >.git/info/attributes
            git config --global filter.broken.smudge false; git config --global filter.broken.required true",
        );

        scene.expect([(member("ann", "editor"), "filter")]);

        assert_eq!(branches(&scene), "");
    }
}

#[test]
fn a_reviewer_sees_a_members_changes_with_status_but_not_its_secrets() {
    for chapter in first_and_last(18) {
        let scene = repository(chapter);
        let of = |name: &str| call("status", json!({ "name": name }));
        let looks = together([of("ann"), of("bob"), of("ann --output=marker")]);
        scene.model.script_for(&named("rex"), [looks, say("Fine.")]);
        let work = bash("echo by ann >a.txt; echo A=hidden >.env");

        scene.results([ann(&scene, work), member("rex", "reviewer").and(receive())]);

        let seen = scene.model.requests_for(&named("rex"))[1].results();
        assert_has(&seen[0], "-first\n+by ann");
        assert_lacks(&seen[0], "hidden");
        seen[1..].iter().for_each(|result| assert_has(result, "Only a named editor has a branch"));
    }
}

#[test]
fn nothing_is_merged_into_a_rebase_that_the_user_may_give_up() {
    for chapter in from(16) {
        let scene = repository(chapter);
        let rebase =
            "git -c user.name=a -c user.email=a@example.invalid rebase --root --exec false";
        scene.shell(&format!("{rebase} || true"));

        let results = scene.results([ann(&scene, write("b.txt", "by ann")), merge("ann")]);

        assert_has(&results[2], "rebase of their own");
        assert_eq!(scene.shell("git rebase --abort; git show harness/ann:b.txt"), "by ann");
    }
}

#[test]
fn a_merge_does_not_stash_the_users_changes_whatever_git_is_set_to() {
    for chapter in from(16) {
        let scene = repository(chapter);
        scene.shell("git config merge.autoStash true; echo mine >a.txt");

        let results = scene.results([ann(&scene, write("a.txt", "by ann\n")), merge("ann")]);

        assert_has(&results[2], "Not merged");
        assert_eq!(scene.shell("cat a.txt; git stash list"), "mine\n");
    }
}

#[test]
fn work_on_another_branch_is_not_reported_as_no_work() {
    for chapter in from(16) {
        let scene = repository(chapter);
        let work = bash("git switch -qc feature; echo by ann >b.txt");

        let results = scene.results([ann(&scene, work), merge("ann")]);

        results[1..].iter().for_each(|result| assert_has(result, "left harness/ann for feature"));
        assert_eq!(scene.read(".harness/worktrees/ann/b.txt"), "by ann\n");
    }
}

#[test]
fn a_member_that_resolves_a_conflict_is_told_what_is_missing_and_then_merges() {
    for chapter in from(16) {
        let scene = repository(chapter);
        let git = "git -c user.name=a -c user.email=a@example.invalid";
        let resolve = bash(&format!("{git} merge lead; echo ann >a.txt"));
        let turns = [write("a.txt", "ann\n"), resolve, bash("git add a.txt")];
        scene.model.script_for(&named("ann"), turns.into_iter().flat_map(|it| [it, say("Ok.")]));

        let results = scene.results([
            member("ann", "editor").and(receive()),
            bash(&format!("git switch -qc lead; echo lead >a.txt; {git} commit -qam lead")),
            send("ann", "Merge lead.").and(receive()),
            send("ann", "Add it.").and(receive()),
            merge("ann"),
        ]);

        assert_has(&results[4], "`git add` the files");
        assert_has(&results[7], "Merged harness/ann");
        assert_eq!(scene.read("a.txt"), "ann\n");
    }
}

#[test]
fn a_file_never_takes_the_place_of_a_folder_that_holds_the_persons_work() {
    let staged = "mkdir notes; echo mine >notes/x; git add notes";
    let submodule = "git init -q notes; git -C notes -c user.name=a -c user.email=a@b commit -qm s --allow-empty
        git add notes 2>/dev/null; git -c user.name=a -c user.email=a@b commit -qm s; echo mine >notes/x";
    for chapter in first_and_last(16) {
        for setup in [staged, submodule] {
            let scene = repository(chapter);
            scene.shell(setup);
            let index = scene.shell("git ls-files --stage");
            let work =
                bash("git rm -qr --cached --ignore-unmatch notes; rm -rf notes; echo ann >notes");

            let results = scene.results([ann(&scene, work), merge("ann")]);

            assert_has(&results[2], "Not merged");
            assert_eq!(scene.read("notes/x"), "mine\n");
            assert_eq!(scene.shell("git ls-files --stage"), index);
        }
    }
}
