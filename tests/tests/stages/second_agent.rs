//! The agent in Python passes, and goes on passing when it is changed in ways that the texts allow.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use tests::*;

use crate::{CHAPTERS, checker, scene, sections, yolo};

/// The interpreter itself, since `python3` may be a script that takes longer to start than it does.
pub static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let output = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim().into()
});

/// The agent's source, with each pair's first text replaced by its second.
pub fn changed(changes: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    let mut source = fs::read_to_string(root().join("stages/python/agent.py")).unwrap();
    for (old, new) in changes {
        let old = old.as_ref();
        assert_eq!(source.matches(old).count(), 1, "in agent.py: {old}");
        source = source.replace(old, new.as_ref());
    }
    source
}

#[test]
#[ignore = "needs python3"]
fn it_passes_every_stage_by_way_of_the_script_and_each_check_has_its_section() {
    let mut script = Command::new(root().join("scripts/stage"));
    script.current_dir(root().join("stages")).env("STAGE_TIMEOUT_S", "60");
    let output = script.args(["12", "--", &PYTHON, "python/agent.py"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));

    let checks: Vec<&str> =
        report.lines().filter_map(|line| line.strip_prefix("  ok      ")).collect();
    assert_eq!(checks, (1..=CHAPTERS.len()).flat_map(sections).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs python3"]
fn it_passes_until_stage_11_with_whole_replies_a_huge_prompt_and_other_choices() {
    let changes = [
        (r#""stream": True, "#, ""),
        ("read_stream(response)", r#"dict(json.load(response)["choices"][0]["message"])"#),
        ("do the task.\"", "do the task.\" * 250"),
        (r#""role": "system""#, r#""role": "developer""#),
        (r#""user", "content": text"#, r#""user", "content": [{"type": "text", "text": text}]"#),
        ("**body}).encode()", "**body}, indent=8, sort_keys=True).encode()"),
        // An iterator makes the body chunked.
        ("Request(url, data, headers)", "Request(url, iter([data]), headers)"),
        ("[{ending}]\"", "\" + (ending if status != 0 else \"\")"),
        (
            "= Path(name).resolve()",
            r#"= Path("/" if ".." in Path(name).parts else name).resolve()"#,
        ),
        ("context_window * 3 // 4", "context_window // 2"),
        ("cut = steps[-1]", "cut = steps[-2]"),
        ("TRIES = 5", "TRIES = 10"),
    ];
    let scene = scene();
    scene.write("agent.py", changed(&changes));
    for stage in 1..=10 {
        checker(&scene, &[&stage.to_string(), "--only", "--", &PYTHON, "-S", "agent.py"])
            .args(yolo(stage))
            .run()
            .success();
    }
}
