//! The two chapters that people install run away from the checkout, however they were installed.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use tests::{Chapter, all, bash, cargo, each_from, root};

use crate::demos;

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The workspace's own target folder, in which the dependencies are built already.
fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// `source` says where `cargo install` gets the chapter.
fn install_and_use(chapter: &'static Chapter, source: &[&str]) {
    // They all build the same file in the target folder.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // First, since an install from git moves the binary out of that folder.
    let demo = &demos::first_run(chapter).stdout;
    let scene = chapter.scene();
    let mut install = cargo(&root());
    install.args(["install", "--debug", "--locked"]).args(source);
    succeed(install.arg("--root").arg(scene.path("../home")).arg("--target-dir").arg(target()));

    let installed = || scene.launch_program(scene.path("../home/bin").join(&chapter.name));
    let prints = |flag: &str| installed().args(&[flag]).run().success().stdout;
    assert_eq!(prints("--demo"), *demo);
    assert_eq!(prints("--version"), format!("{} {}\n", chapter.name, env!("CARGO_PKG_VERSION")));
    installed().yolo().expect([(bash("echo $((6 * 7))"), "42")]);
}

/// The last chapter, unless `CHAPTERS` leaves it out.
fn last() -> impl Iterator<Item = &'static Chapter> {
    each_from(all().last().unwrap().number)
}

#[test]
#[ignore = "runs `cargo install`"]
fn the_full_harness_and_the_last_chapter_install_from_a_path() {
    for chapter in each_from(18).filter(|chapter| chapter.number == 18).chain(last()) {
        install_and_use(chapter, &["--path", chapter.folder.to_str().unwrap()]);
    }
}

#[test]
#[ignore = "runs `cargo install`"]
fn the_last_chapter_installs_from_a_git_url() {
    for chapter in last() {
        // Always the same place, since cargo keeps a clone for each URL that it has seen.
        let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join("repository");
        let _ = fs::remove_dir_all(&repository);
        let (from, to) = (root(), repository.display());
        // The files as they are now, committed or not.
        chapter.scene().shell(&format!(
            "git init -q '{to}'; cd '{to}'; git --work-tree='{}' add --all; git commit -qm files",
            from.display()
        ));
        install_and_use(chapter, &["--git", &format!("file://{to}"), &chapter.name]);
    }
}

#[test]
#[ignore = "runs `cargo install`"]
fn the_last_chapter_installs_from_packaged_crates() {
    for chapter in last() {
        let scene = chapter.scene();
        let mut package = cargo(&root());
        package.args(["package", "--no-verify", "--allow-dirty", "-p", "harness_llm"]);
        succeed(package.args(["-p", &chapter.name, "--target-dir"]).arg(&scene.workspace));
        scene.shell("for crate in package/*.crate; do tar -xzf $crate; done");
        let unpacked = |name: &str| scene.path(format!("{name}-{}", env!("CARGO_PKG_VERSION")));

        // The library is not published, so its package stands in for the registry's. The profile
        // is the workspace's, or every dependency would be built again.
        let config = format!(
            "patch.crates-io.harness_llm.path = {:?}\n\
            profile.dev = {{ debug = 'line-tables-only', codegen-units = 16 }}\n",
            unpacked("harness_llm")
        );
        scene.write(".cargo/config.toml", config);
        let folder = unpacked(&chapter.name);
        // This notes the patch in the package's lock file, and changes nothing else there.
        succeed(cargo(&folder).args(["tree", "--offline"]));

        install_and_use(chapter, &["--path", folder.to_str().unwrap()]);
    }
}
