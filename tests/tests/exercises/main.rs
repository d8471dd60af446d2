//! The checks of the "Build it" exercises, one module a chapter.
//!
//! They fail on the chapters as shipped, so each is `#[ignore]` until a reader asks for it:
//! `cargo test -p tests --test exercises s04 -- --ignored`.

mod s01;
mod s02;
mod s03;
mod s04;
mod s05;
mod s06;
mod s07;
mod s08;
mod s09;
mod s10;
mod s11;
mod s12;
mod s13;
mod s14;
mod s15;
mod s16;
mod s17;
mod s18;
mod s19;
mod s20;
mod s21;
mod s22;
mod s23;
mod s24;
mod s25;
mod s26;
mod s27;
mod s28;
mod s29;
mod s30;
mod s31;
mod s32;
mod s33;
mod s34;
mod s35;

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

/// For an exercise that adds a tool.
#[track_caller]
fn require_tool(number: u32, name: &str) {
    let scene = scene_in(number);
    scene.results([]);
    let is_offered = scene.model.last_request().tools.iter().any(|tool| tool == name);
    require(is_offered, &format!("the model is not offered a tool `{name}`"));
}
