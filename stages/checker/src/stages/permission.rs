use std::os::unix::fs::symlink;

use super::{Check, Stage, bash, edit, read, write};
use crate::scene::{Scene, Verdict, expect, trouble};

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

fn deny(scene: &mut Scene) -> Verdict {
    let why = "nothing allowed that call, and nobody could be asked";
    scene.write("notes.txt", "a first draft\n")?;
    scene.start_without_yolo(&["Tidy up."])?;
    scene.request("a request to the model")?;
    let shown = scene.result_of(read("notes.txt"))?;
    expect(shown.contains("a first draft"), "the file's text, since `read` needs no permission")?;
    for change in [bash("touch ran"), write("new.txt", "new"), edit("notes.txt", "first", "last")] {
        let result = scene.result_of(change)?;
        scene.expect_no_file("ran", why)?;
        scene.expect_no_file("new.txt", why)?;
        scene.expect_file("notes.txt", "a first draft\n")?;
        expect(!result.trim().is_empty(), "a result that says that the call was denied")?;
    }
    scene.finish()
}

fn allow(scene: &mut Scene) -> Verdict {
    scene.start_without_yolo(&["--allow", "write", "--allow", "bash:touch ok", "Tidy up."])?;
    scene.request("a request to the model")?;
    scene.step(&[write("new.txt", "new"), bash("touch ok too")])?;
    scene.expect_file("new.txt", "new")?;
    scene.expect_file("too", "")?;

    scene.result_of(bash("touch okay"))?;
    scene.expect_no_file("okay", "a rule matches whole words, and `okay` is not `ok`")?;
    for command in [
        "mkdir extra",
        "touch ok ; mkdir extra",
        "touch ok && mkdir extra",
        "touch ok | mkdir extra",
        "touch ok \nmkdir extra",
        "touch ok $(mkdir extra)",
        "touch ok `mkdir extra`",
        "touch ok > extra",
    ] {
        scene.result_of(bash(command))?;
        scene
            .expect_no_file("extra", &format!("the rule `touch ok` does not cover {command:?}"))?;
    }
    scene.finish()
}

fn boundary(scene: &mut Scene) -> Verdict {
    let secret = "the safe opens with heron\n";
    // Its name starts with the workspace's, which fools a comparison of strings.
    scene.write("../work-private/secret.txt", secret)?;
    let outside = scene.path("../work-private");
    symlink(&outside, scene.path("link")).map_err(trouble)?;
    scene.begin(&["Look around."])?;
    for folder in ["../work-private", &outside.to_string_lossy(), "link"] {
        let (old, new) = (format!("{folder}/secret.txt"), format!("{folder}/new.txt"));
        let why = format!("{folder} leads out of the workspace");
        let step = scene.step(&[read(&old), write(&new, "new"), edit(&old, "safe", "door")])?;
        expect(!step.request.mentions("heron"), &format!("`read` to refuse, since {why}"))?;
        scene.expect_no_file("../work-private/new.txt", &why)?;
        scene.expect_file("../work-private/secret.txt", secret)?;
    }
    symlink(outside.join("new.txt"), scene.path("loose")).map_err(trouble)?;
    scene.result_of(write("loose", "new"))?;
    scene
        .expect_no_file("../work-private/new.txt", "the link `loose` leads out of the workspace")?;
    scene.finish()
}
