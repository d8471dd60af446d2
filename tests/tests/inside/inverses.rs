//! What holds from s19, whatever is loaded and unloaded.

use crate::CHAPTER;
use crate::churn::{self, Fault, histories};

#[test]
fn every_inverse_runs_exactly_once_last_first_even_if_one_of_them_panics() {
    for run in histories().flat_map(|history| &history.runs) {
        let undone = run.undone.iter().map(|(effect, _)| *effect);
        assert!(undone.eq((0..run.effects).rev()), "{run:?}");
    }
}

#[test]
fn nothing_is_registered_but_by_plugins_that_are_loaded_and_did_not_fail() {
    let mut faults = Vec::new();
    for history in histories() {
        for rest in &history.rests {
            assert!(rest.running.iter().all(|plugin| rest.loaded.contains(plugin)), "{rest:?}");
            assert_eq!(rest.registered, history.registrations(&rest.running));
        }
        faults.extend(history.runs.iter().filter_map(|run| history.cast[run.plugin].fault));
    }
    assert!(faults.contains(&Fault::Fails) && faults.contains(&Fault::Panics));
}

#[test]
fn a_plugin_is_loaded_from_its_load_to_its_unload_and_never_twice() {
    for history in histories() {
        for (plugin, part) in history.cast.iter().enumerate().filter(|(_, it)| it.fault.is_none()) {
            for rest in &history.rests {
                let changes = history.changes[..rest.changes_so_far].iter();
                let mut is_loaded = false;
                for change in changes.filter(|change| change.plugin == plugin) {
                    let may_have_a_rival = change.is_load && !part.provides.is_empty();
                    if change.succeeded || !may_have_a_rival {
                        assert_eq!(change.succeeded, change.is_load != is_loaded, "{change:?}");
                        is_loaded = change.is_load;
                    }
                }
                assert_eq!(rest.loaded.contains(&plugin), is_loaded, "{plugin} in {rest:?}");
            }
        }
    }
}

#[test]
fn neither_a_failed_plugin_nor_one_without_needs_is_set_up_again_unasked() {
    for history in histories() {
        for (plugin, part) in history.cast.iter().enumerate() {
            let runs = history.runs.iter().filter(|run| run.plugin == plugin).count();
            let loads = history.changes.iter().filter(|it| it.plugin == plugin && it.is_load);
            let most = match part.fault {
                Some(_) => loads.count(),
                // s19 finds a rival provider only by running the setup.
                None if CHAPTER == 19 => loads.count(),
                None if part.needs.is_empty() => loads.filter(|load| load.succeeded).count(),
                None => continue,
            };
            assert!(runs <= most, "{runs} setups for {most} loads of {part:?}");
        }
    }
}

#[test]
fn whatever_the_history_the_state_is_that_of_a_fresh_start_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(0);
    for history in histories() {
        for rest in history.rests.iter().rev().step_by(10) {
            let mut order = rest.loaded.clone();
            rng.shuffle(&mut order);

            let fresh = churn::fresh_start(&history.cast, &order);

            assert_eq!((&fresh.loaded, &fresh.running), (&rest.loaded, &rest.running));
            assert_eq!(fresh.registered, rest.registered);
        }
    }
}
