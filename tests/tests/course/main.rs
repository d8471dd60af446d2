//! What keeps the course true: its prose, demos and diffs agree with its code.

mod demo_output;
mod demos;
mod example_feature;
mod excerpts;
mod exercises;
mod files;
mod installation;
mod isolation;
mod lineage;
mod links;
mod page;
mod protocols;
mod reference;
mod requests;
mod scripts;
mod second_law;
mod structure;
mod translations;
mod twins;

/// Fails with every fault at once, so that one run shows all there is to mend.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<String> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

const FOR_A_READER: &str = "\
If you have edited a chapter, for an exercise or just to see, you have done nothing wrong: this
test compares the course's pages with the chapters as they were shipped, so it may name the
chapter after yours too. To get a clean chapter back (with its folder in place of s04_permission):
  git stash push --include-untracked -- s04_permission    sets your work aside
  git stash pop                                           brings it back";

/// `assert_none`, for a test that a reader fails just by working in a chapter.
#[track_caller]
fn assert_none_as_shipped(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<String> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n\n{FOR_A_READER}\n", faults.join("\n"));
}
