//! The two chapters that people install run away from the checkout.

use std::path::Path;

use tests::{all, cargo, each_from, root};

use crate::demos;

#[test]
#[ignore = "runs `cargo install`"]
fn the_full_harness_and_the_last_chapter_run_their_demos_when_installed() {
    let last = all().last().unwrap();
    // The workspace's own target folder, in which the dependencies are built already.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    for chapter in each_from(18).filter(|chapter| chapter.number == 18 || *chapter == last) {
        let scene = chapter.scene();
        let mut install = cargo(&root());
        install.args(["install", "--debug", "--locked", "--path"]).arg(&chapter.folder);
        install.arg("--root").arg(scene.path("../home")).arg("--target-dir").arg(target);
        let output = install.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let installed = |flag: &str| scene.shell(&format!("~/bin/{} {flag}", chapter.name));

        assert_eq!(installed("--demo"), demos::first_run(chapter).stdout);
        assert_eq!(
            installed("--version"),
            format!("{} {}\n", chapter.name, env!("CARGO_PKG_VERSION"))
        );
    }
}
