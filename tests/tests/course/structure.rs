//! A file's place says what it may touch. docs/architecture.md gives the reasons.

use std::collections::{BTreeMap, BTreeSet};

use tests::each_from;

use crate::{assert_none, files};

/// Lowest first. A file may import its own rank or a lower one.
const RANKS: [&[&str]; 12] = [
    &["plumbing"],
    &["wiring", "session"],
    &["workspace"],
    &["agent", "tool", "plugin"],
    &["permission"],
    &["context"],
    &["builtin"],
    &["subagent"],
    &["goal", "settings", "extension"],
    &["conversation"],
    &["cli", "start", "profile", "evals"],
    &["main", "demo"],
];
const MAX_FILES_IN_A_CYCLE: usize = 12;

/// For each module, such as `agent::bus`, the modules that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn imports(sources: &BTreeMap<String, String>) -> Imports {
    let module_of = |name: &str| name["src/".len()..name.len() - ".rs".len()].replace('/', "::");
    let modules: BTreeSet<String> = sources.keys().map(|name| module_of(name)).collect();
    let mut imports = Imports::new();
    for (name, source) in sources {
        let mut named = BTreeSet::new();
        for mut path in paths(&module_of(name), source) {
            while !modules.contains(&path)
                && let Some((parent, _)) = path.rsplit_once("::")
            {
                path = parent.into();
            }
            named.insert(path);
        }
        imports.insert(module_of(name), named);
    }
    imports
}

/// Each path that starts with `crate::` or `super::`, from the crate's root, with braces spelt out.
fn paths(module: &str, source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim().starts_with("//"));
    let code = code.collect::<Vec<_>>().join(" ");
    let mut paths = Vec::new();
    for keyword in ["crate::", "super::"] {
        for (start, _) in code.match_indices(keyword) {
            let mut rest = &code[start..];
            let mut base: Vec<&str> = Vec::new();
            if keyword == "super::" {
                base = module.split("::").collect();
            }
            while let Some(after) = rest.strip_prefix(keyword) {
                base.pop();
                rest = after;
            }
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
            let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
            let group = after.strip_prefix('{').filter(|_| path.is_empty() || path.ends_with(':'));
            let items = group.and_then(|group| group.split('}').next()).unwrap_or_default();
            for item in items.trim().trim_end_matches(',').split(',') {
                let last = format!("{path}{}", item.trim());
                paths.push([&base[..], &[&last]].concat().join("::"));
            }
        }
    }
    paths
}

fn top(module: &str) -> &str {
    module.split("::").next().unwrap()
}

fn rank(module: &str) -> usize {
    let rank = RANKS.iter().position(|names| names.contains(&top(module)));
    rank.unwrap_or_else(|| panic!("`{module}` has no rank; give it one in structure.rs"))
}

/// The imports that point upwards, from modules of at most this rank.
fn upward(imports: &Imports, highest: usize) -> Vec<String> {
    let mut faults = Vec::new();
    for (module, named) in imports.iter().filter(|(module, _)| rank(module) <= highest) {
        let higher = named.iter().filter(|other| rank(other) > rank(module));
        faults.extend(higher.map(|other| format!("`{module}` imports `{other}`")));
    }
    faults
}

fn largest_cycle(imports: &Imports) -> Vec<&String> {
    let mut reach = BTreeMap::new();
    for module in imports.keys() {
        let (mut open, mut reached) = (vec![module], BTreeSet::new());
        while let Some(next) = open.pop() {
            open.extend(imports.get(next).into_iter().flatten().filter(|it| reached.insert(*it)));
        }
        reach.insert(module, reached);
    }
    let cycle_of = |module: &String| -> Vec<&String> {
        let leads_back = |other: &&String| reach.get(other).is_some_and(|it| it.contains(module));
        reach[&module].iter().copied().filter(leads_back).collect()
    };
    imports.keys().map(cycle_of).max_by_key(Vec::len).unwrap_or_default()
}

#[test]
fn plumbing_imports_nothing_else_of_its_chapter_and_opens_with_its_promise() {
    let mut faults = Vec::new();
    for chapter in each_from(1) {
        let sources = files::sources(chapter);
        let mut found = upward(&imports(&sources), 0);
        for (name, source) in sources.iter().filter(|(name, _)| files::is_folded(name)) {
            if !source.starts_with("//! ") {
                found.push(format!("{name} does not open with a promise"));
            }
        }
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", chapter.name)));
    }
    assert_none(faults);
}

#[test]
fn from_s14_no_import_points_upwards_and_the_loop_prints_nothing() {
    let mut faults = Vec::new();
    for chapter in each_from(14) {
        let sources = files::sources(chapter);
        let mut found = upward(&imports(&sources), RANKS.len());
        if sources["src/agent.rs"].replace("ui::is_closed", "").contains("ui::") {
            found.push("the loop prints".into());
        }
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", chapter.name)));
    }
    assert_none(faults);
}

#[test]
fn from_s14_the_tree_is_a_short_list_and_its_cycles_are_small() {
    for chapter in each_from(14) {
        let sources = files::sources(chapter);
        let imports = imports(&sources);
        let cycle = largest_cycle(&imports);
        assert!(cycle.len() <= MAX_FILES_IN_A_CYCLE, "{cycle:?}");
    }
}

#[test]
fn the_check_catches_each_way_to_write_an_upward_import_and_finds_a_cycle() {
    for (code, count) in [
        ("use crate::agent::Agent;", 1),
        ("use crate::{agent, plumbing::ui};", 1),
        ("use crate::agent::{\n    Agent,\n    bus,\n};", 2),
        ("fn f() { super::super::agent::run() }", 1),
        ("use super::ui; use crate::plumbing::{ui}; \n// crate::agent", 0),
    ] {
        let files = [
            ("src/agent.rs", "use crate::agent::bus::Bus;"),
            ("src/agent/bus.rs", "use super::Agent;"),
            ("src/plumbing/text.rs", code),
            ("src/plumbing/ui.rs", ""),
        ];
        let imports = imports(&files.map(|(name, code)| (name.into(), code.into())).into());
        assert_eq!(upward(&imports, 0).len(), count, "{code}");
        assert_eq!(largest_cycle(&imports), ["agent", "agent::bus"]);
    }
}
