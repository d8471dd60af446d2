//! The checks of the "Build it" exercises, one module a chapter.
//!
//! They fail on the chapters as shipped, so each is `#[ignore]` until a reader asks for it:
//! `cargo test -p tests --test exercises s04 -- --ignored`.

mod s01;

use tests::{Scene, all};

/// A scene for this chapter. No other chapter is built, so no other needs to compile.
fn scene_in(number: u32) -> Scene {
    let chapter = all().iter().find(|chapter| chapter.number == number).unwrap();
    chapter.build_alone();
    chapter.scene()
}

/// Says what the reader has yet to write. On a chapter as shipped, a test may fail in no other
/// way: `scripts/check-exercises` looks for these words.
#[track_caller]
fn require(built: bool, missing: &str) {
    assert!(built, "not built yet: {missing}");
}
