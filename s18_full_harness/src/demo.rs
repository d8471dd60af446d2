//! The whole harness on one bug report: find the cause, add a failing test, and fix it.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::{Error, Status};

const GOAL: &str = "next-version.sh proposes v1.9.1, but v1.10.0 is out. Fix it.";
const INSTRUCTIONS: &str = "Run the tests with `bash tests/run.sh`. \
    A fix needs a case in tests/cases.txt, and a line in CHANGELOG.md.\n";
const SCRIPT: &str = r#"# Prints the version of the next patch release.
latest=$(git tag --list 'v*' | tail -n 1)
echo "${latest%.*}.$((${latest##*.} + 1))"
"#;
/// Each case is the version to expect, and then the tags of a repository.
const CASES: &str = "v1.0.1 v1.0.0\nv1.2.4 v1.1.0 v1.2.3\n";
const TESTS: &str = r#"unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
project=$PWD passed=0
while read -r expected tags; do
    repository=$(mktemp -d) && cd "$repository" && git init -q || exit
    git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m Start
    for tag in $tags; do git tag "$tag"; done
    got=$(bash "$project/next-version.sh")
    cd "$project" && rm -rf "$repository"
    [ "$got" = "$expected" ] || { echo "FAILED: after $tags, expected $expected, got $got"; exit 1; }
    passed=$((passed + 1))
done <tests/cases.txt
echo "$passed tests passed"
"#;

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("next-version.sh", SCRIPT)?;
    stage.write("tests/run.sh", TESTS)?;
    stage.write("tests/cases.txt", CASES)?;
    stage.write("CHANGELOG.md", "## Unreleased\n")?;
    stage.write("AGENTS.md", INSTRUCTIONS)?;
    stage.commit_all()?;
    stage.write("ideas.txt", "The person's own notes, from before the run.\n")?;

    let bash = |command: &str| Line::call("bash", json!({ "command": command }));
    let edit = |path: &str, old: &str, new: &str| {
        Line::call("edit", json!({ "path": path, "old_text": old, "new_text": new }))
    };
    let model = Scripted::new(vec![
        Line::call("read", json!({ "path": "next-version.sh" })).seeing("A fix needs a case"),
        Line::call("read", json!({ "path": "tests/cases.txt" })).after("git tag"),
        bash("echo v1.10.1 v1.9.0 v1.10.0 >>tests/cases.txt; bash tests/run.sh").after("v1.2.3"),
        edit("next-version.sh", "--list", "--sort=version:refname --list").after("got v1.9.1"),
        edit("CHANGELOG.md", "Unreleased\n", "Unreleased\n- Sort tags as versions.\n")
            .after("Edited"),
        bash("bash tests/run.sh").after("Edited"),
        Line::say("Git sorted the tags as text, so v1.9.0 came last. They now sort as versions.")
            .after("3 tests passed"),
    ]);

    stage.scene("s18 --yolo --goal '...' --check 'bash tests/run.sh'");
    let mut agent =
        stage.agent(&model, &["--yolo", "--goal", GOAL, "--check", "bash tests/run.sh"])?;
    let status = agent.run_turn()?.status();
    agent.close()?;
    stage.confirm(status == Status::Done, "the exit status would be 0")?;
    Ok(model.finish()?)
}
