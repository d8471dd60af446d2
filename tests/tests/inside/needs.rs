//! What holds from s20, whatever is provided and withdrawn.

use std::sync::Arc;

use tests::{assert_has, assert_lacks};

use crate::churn::{Key, histories, no_plugins};
use crate::plugin::Plugin;

#[test]
fn exactly_those_plugins_run_whose_needs_are_met_by_plugins_that_run() {
    for history in histories() {
        for rest in &history.rests {
            let mut able: Vec<usize> = Vec::new();
            for _ in &rest.loaded {
                let is_met = |key| able.iter().any(|it| history.cast[*it].provides.contains(key));
                let can_run = |plugin: &usize| history.cast[*plugin].needs.iter().all(is_met);
                able = rest.loaded.iter().copied().filter(can_run).collect();
            }
            assert_eq!(rest.running, able, "of {:?} in {:#?}", rest.loaded, history.cast);
        }
    }
}

#[test]
fn a_dependent_starts_after_its_provider_stops_before_it_and_can_use_it_all_the_while() {
    let mut longest_chain = 0;
    for history in histories() {
        let mut chains: Vec<usize> = Vec::new();
        for run in &history.runs {
            assert!(run.views.iter().all(|view| *view == run.views[0]), "{run:?}");
            let providers = run.views[0].iter().map(|it| it.expect("it ran without a need"));
            for provider in providers.clone().map(|provider| &history.runs[provider]) {
                let ((_, stopped), (_, withdrawn)) = (run.undone[2], provider.undone[0]);
                assert!(provider.ended < run.began && stopped < withdrawn, "{run:?} {provider:?}");
            }
            chains.push(1 + providers.map(|provider| chains[provider]).max().unwrap_or(0));
        }
        longest_chain = chains.into_iter().fold(longest_chain, usize::max);
    }
    assert!(longest_chain >= 4, "the histories are too simple");
}

#[test]
fn a_cycle_is_reported_and_its_plugins_start_once_it_is_broken() {
    let (plugins, registry) = no_plugins();
    let a = || Plugin::new("egg", |scope| scope.provide(Arc::new(Key::<0>(0)))).providing("a");
    let b = Plugin::new("hen", |scope| scope.provide(Arc::new(Key::<1>(0)))).providing("b");

    plugins.load(a().needing("b")).unwrap();
    assert_lacks(&plugins.describe(), "cycle");
    plugins.load(b.needing("a")).unwrap();
    assert_has(&plugins.describe(), "waiting for a, in a cycle");
    assert_has(&plugins.describe(), "waiting for b, in a cycle");

    plugins.unload("egg").unwrap();
    plugins.load(a()).unwrap();
    assert!(registry.services.has("a") && registry.services.has("b"));
}

#[test]
fn a_plugin_must_provide_what_it_declares_and_nothing_else() {
    let (plugins, registry) = no_plugins();
    let silent = Plugin::new("silent", |scope| scope.provide(Arc::new(Key::<0>(0))));
    let idle = Plugin::new("idle", |_| Ok(())).providing("a");

    assert_has(&plugins.load(silent).unwrap_err(), "without declaring");
    assert_has(&plugins.load(idle).unwrap_err(), "did not provide `a`");
    assert!(!registry.services.has("a"));
}
