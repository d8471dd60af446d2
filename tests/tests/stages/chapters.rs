//! The stages ask for what the chapters teach.

use std::iter;

use tests::*;

use crate::{CHAPTERS, assert_fails, check, checker, scene, yolo};

#[test]
fn the_first_chapter_passes_the_first_stage_and_its_failure_in_the_second_shows_the_request() {
    for chapter in only(1) {
        let binary = chapter.binary().display().to_string();
        assert_has(&check(&scene(), 1, &[&binary]).success().stdout, "Stage 1 passed.");
        let report = assert_fails(check(&scene(), 2, &[&binary]), 2, "`tools`");
        assert_has(&report, r#"messages[1]: {"role":"user","content":"Say hello."}"#);
    }
}

fn check_alone(stage: usize, chapter: &Chapter) -> Outcome {
    let binary = chapter.binary().display().to_string();
    // Our chapters ask from s02.
    let flags = if chapter.number >= 2 { yolo(stage) } else { &[] };
    checker(&scene(), &[&stage.to_string(), "--only", "--", &binary]).args(flags).run()
}

#[test]
#[ignore = "runs every stage"]
fn each_chapter_passes_its_stage_and_the_one_before_fails_it() {
    for (stage, number) in iter::zip(1.., CHAPTERS) {
        for chapter in only(number) {
            check_alone(stage, chapter).success();
        }
        for chapter in only(number - 1) {
            assert_fails(check_alone(stage, chapter), stage, "");
        }
    }
}

#[test]
#[ignore = "runs every stage"]
fn the_last_chapter_passes_them_all() {
    for chapter in only(all().last().unwrap().number) {
        for stage in 1..=CHAPTERS.len() {
            check_alone(stage, chapter).success();
        }
    }
}
