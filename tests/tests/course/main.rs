//! What keeps the course true: its prose, demos and diffs agree with its code.

mod demo_output;
mod demos;
mod excerpts;
mod files;
mod isolation;
mod lineage;
mod links;
mod page;
mod reference;
mod scripts;
mod second_law;

/// Fails with every fault at once, so that one run shows all there is to mend.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<String> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
