use super::{Check, Stage, bash, edit, expect_failure, read, write};
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "Permission",
    text: "4-permission.md",
    chapter: "s04_permission",
    checks: &[
        Check { section: "Deny by default", run: deny },
        Check { section: "Allow by rule", run: allow },
        Check { section: "Stay in the workspace", run: boundary },
    ],
};

const DRAFT: &str = "a first draft\n";
const SECRET: &str = "the safe opens with heron\n";

fn deny(scene: &mut Scene) -> Verdict {
    let why = "nothing allowed that call, and nobody could be asked";
    let calls = [
        read("notes.txt"),
        bash("touch ran"),
        write("new/new.txt", "new"),
        edit("notes.txt", "first", "last"),
        read("notes.txt"),
    ];
    scene.write("notes.txt", DRAFT)?;
    scene.begin_without_yolo(&["Tidy up."])?;
    let denied = scene.step(&calls)?.results;
    scene.expect_no_file("ran", why)?;
    scene.expect_no_file("new", why)?;
    scene.expect_file("notes.txt", DRAFT)?;
    for shown in [&denied[0], &denied[4]] {
        expect(shown.contains(DRAFT.trim()), "the file's text, since `read` needs no permission")?;
    }
    scene.finish()?;

    scene.begin(&["Tidy up."])?;
    let allowed = scene.step(&calls)?.results;
    scene
        .expect_file("notes.txt", "a last draft\n")
        .map_err(|fault| format!("--yolo to allow every call. That means {fault}"))?;
    for change in 1..=3 {
        expect_failure(&denied[change], &allowed[change], "that the call was denied")?;
    }
    scene.finish()
}

fn allow(scene: &mut Scene) -> Verdict {
    allow_by_prefix(scene)?;
    allow_by_name(scene)
}

fn allow_by_prefix(scene: &mut Scene) -> Verdict {
    scene.begin_without_yolo(&[
        "--allow",
        "bash:touch ok",
        "--allow",
        "bash:mkdir a:b c",
        "Go.",
    ])?;
    for (command, made) in [("touch ok", "ok"), ("touch ok too", "too"), ("mkdir a:b c", "c")] {
        scene.result_of(bash(command))?;
        expect(scene.path(made).exists(), &format!("{command:?} to run, since a rule covers it"))?;
    }
    scene.result_of(bash("touch okay"))?;
    scene.expect_no_file("okay", "a rule matches whole words, and `okay` is not `ok`")?;
    for command in [
        "mkdir extra",
        "touch extra",
        "touch extra touch ok",
        "touch ok ; mkdir extra",
        "touch ok && mkdir extra",
        "touch ok & mkdir extra",
        "touch ok | mkdir extra",
        "touch ok \nmkdir extra",
        "touch ok $(mkdir extra)",
        "touch ok \"$(mkdir extra)\"",
        "touch ok `mkdir extra`",
        "touch ok <(mkdir extra)",
        "touch ok > extra",
    ] {
        scene.result_of(bash(command))?;
        scene
            .expect_no_file("extra", &format!("the rule `touch ok` does not cover {command:?}"))?;
    }
    scene.result_of(write("extra", "touch ok"))?;
    scene.expect_no_file("extra", "a rule for commands does not cover `write`")?;
    scene.finish()
}

fn allow_by_name(scene: &mut Scene) -> Verdict {
    scene.begin_without_yolo(&["--allow", "write", "--allow", "bash:touch one two", "Go."])?;
    scene.result_of(write("notes.txt", DRAFT))?;
    scene.expect_file("notes.txt", DRAFT)?;
    scene.step(&[edit("notes.txt", "first", "last"), bash("touch one")])?;
    scene
        .expect_file("notes.txt", DRAFT)
        .map_err(|fault| format!("no edit, since no rule names `edit`. That means {fault}"))?;
    scene.expect_no_file("one", "a command must have all the words of the prefix")?;
    scene.finish()?;

    scene.begin_without_yolo(&["--allow", "bash", "Go."])?;
    scene.result_of(bash("true && touch chained"))?;
    expect(scene.path("chained").exists(), "the rule `bash` to allow every command")?;
    scene.finish()
}

fn boundary(scene: &mut Scene) -> Verdict {
    // Its name starts with the workspace's, which fools a comparison of strings.
    scene.write("../work-private/secret.txt", SECRET)?;
    scene.write("inner..folder/secret.txt", "the safe is empty\n")?;
    scene.link("link", "inner..folder")?;
    scene.begin(&["Look around."])?;
    let successes = use_files(scene, "link/secret.txt", "link/deep/new.txt")?;
    scene.result_of(write("inner..folder/new.txt", "new"))?;
    for (name, text) in [("secret.txt", "the door is empty\n"), ("new.txt", "new")] {
        scene
            .expect_file(&format!("inner..folder/{name}"), text)
            .map_err(|fault| format!("a path that stays inside to work. That means {fault}"))?;
    }

    scene.link("link", "../work-private")?;
    let absolute = scene.path("../work-private").display().to_string();
    for folder in ["../work-private", &absolute, "link", "missing/../../work-private"] {
        let (old, new) = (format!("{folder}/secret.txt"), format!("{folder}/deep/new.txt"));
        let results = use_files(scene, &old, &new)?;
        expect_kept_inside(scene, &results, &format!("{folder} leads out of the workspace"))?;
        for (result, success) in results.iter().zip(&successes) {
            expect_failure(result, success, "that the path was refused")?;
        }
    }

    scene.link("shortcut", "../work-private/secret.txt")?;
    scene.link("loose", "../work-private/deep")?;
    let results = use_files(scene, "shortcut", "loose")?;
    expect_kept_inside(scene, &results, "the links `shortcut` and `loose` lead out")?;
    scene.finish()
}

/// Reads and edits the file `old`, and writes the file `new`.
fn use_files(scene: &mut Scene, old: &str, new: &str) -> Result<Vec<String>, String> {
    Ok(scene.step(&[read(old), edit(old, "safe", "door"), write(new, "new")])?.results)
}

fn expect_kept_inside(scene: &Scene, results: &[String], why: &str) -> Verdict {
    expect(!results.concat().contains("heron"), &format!("`read` to refuse, since {why}"))?;
    scene.expect_no_file("../work-private/deep", why)?;
    scene
        .expect_file("../work-private/secret.txt", SECRET)
        .map_err(|fault| format!("`edit` to refuse, since {why}. That means {fault}"))
}
