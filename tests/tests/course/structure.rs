//! A file's place says what it may touch. docs/architecture.md gives the reasons.

use std::collections::{BTreeMap, BTreeSet};

use tests::{all, each_from};

use crate::{assert_none, files};

/// Lowest first. A file may import its own row or a lower one.
const ROWS: [&[&str]; 4] = [
    &["os"],
    &[
        "agent",
        "conversation",
        "flags",
        "plugin",
        "secrets",
        "session",
        "settings",
        "tool",
        "workspace",
    ],
    &["features"],
    &["cli", "demo", "evals", "main", "profile", "start"],
];
const ASSEMBLY: usize = 3;
/// These are front ends, so the terminal is theirs to write to.
const FRONT_ENDS: [&str; 3] = ["features::terminal", "features::json", "features::acp"];

/// For each module, such as `agent::bus`, the modules that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn module_of(name: &str) -> String {
    name["src/".len()..name.len() - ".rs".len()].replace('/', "::")
}

fn imports(sources: &BTreeMap<String, String>) -> Imports {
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

fn row(module: &str) -> usize {
    let top = module.split("::").next().unwrap();
    let row = ROWS.iter().position(|names| names.contains(&top));
    row.unwrap_or_else(|| panic!("`{module}` has no row; give it one in structure.rs"))
}

/// The folder that a module belongs to, such as `agent` or `features::mcp`.
fn owner(module: &str) -> String {
    let depth = if module.starts_with("features::") { 2 } else { 1 };
    module.split("::").take(depth).collect::<Vec<_>>().join("::")
}

/// The imports that point upwards, from modules of at most this row.
fn upward(imports: &Imports, highest: usize) -> Vec<String> {
    let mut faults = Vec::new();
    for (module, named) in imports.iter().filter(|(module, _)| row(module) <= highest) {
        let higher = named.iter().filter(|other| row(other) > row(module));
        faults.extend(higher.map(|other| format!("`{module}` imports `{other}`")));
    }
    faults
}

/// Each feature, such as `features::mcp`, and the first chapter that has it.
fn first_chapters() -> BTreeMap<String, u32> {
    let mut first = BTreeMap::new();
    for chapter in all() {
        for module in imports(&files::sources(chapter)).keys() {
            if module.starts_with("features::") {
                first.entry(owner(module)).or_insert(chapter.number);
            }
        }
    }
    first
}

fn from_later_features(imports: &Imports, first: &BTreeMap<String, u32>) -> Vec<String> {
    let mut faults = Vec::new();
    for (module, named) in imports {
        let Some(own) = first.get(&owner(module)) else { continue };
        let later =
            named.iter().filter(|other| first.get(&owner(other)).is_some_and(|it| it > own));
        faults.extend(later.map(|other| format!("`{module}` imports the later `{other}`")));
    }
    faults
}

/// The files of `os` that have one user, and those of the core that serve only one feature.
fn misplaced(imports: &Imports) -> Vec<String> {
    let mut faults = Vec::new();
    for module in
        imports.keys().filter(|module| row(module) < 2 && module.matches("::").count() == 1)
    {
        let mut users = BTreeSet::new();
        for (user, _) in imports.iter().filter(|(_, named)| named.contains(module)) {
            users.insert(owner(user));
        }
        if let [user] = &Vec::from_iter(users)[..]
            && *user != owner(module)
            && (row(module) == 0 || user.starts_with("features::"))
        {
            faults.push(format!("only `{user}` uses `{module}`, so it belongs there"));
        }
    }
    faults
}

fn in_each_chapter(first: u32, faults: impl Fn(&BTreeMap<String, String>) -> Vec<String>) {
    let mut all = Vec::new();
    for chapter in each_from(first) {
        let found = faults(&files::sources(chapter));
        all.extend(found.iter().map(|fault| format!("{}: {fault}", chapter.name)));
    }
    assert_none(all);
}

#[test]
fn os_imports_nothing_else_of_its_chapter() {
    in_each_chapter(1, |sources| upward(&imports(sources), 0));
}

#[test]
fn from_s14_no_import_points_upwards() {
    in_each_chapter(14, |sources| upward(&imports(sources), ASSEMBLY));
}

#[test]
fn a_feature_knows_no_feature_of_a_later_chapter() {
    let first = first_chapters();
    in_each_chapter(2, |sources| from_later_features(&imports(sources), &first));
}

#[test]
fn features_are_listed_in_the_order_of_their_chapters() {
    let first = first_chapters();
    in_each_chapter(2, |sources| {
        let list = &sources["src/features.rs"];
        let declared: Vec<&str> = list
            .lines()
            .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
            .collect();
        let loaded: Vec<&str> =
            list.lines().filter_map(|line| line.trim().strip_suffix("::FEATURE,")).collect();
        let mut faults = Vec::new();
        if !declared.is_sorted_by_key(|name| first[&format!("features::{name}")]) {
            faults.push(format!("features.rs is out of order: {declared:?}"));
        }
        if !loaded.is_empty() && loaded != declared {
            faults.push("`ALL` does not follow the `mod` lines of features.rs".into());
        }
        faults
    });
}

#[test]
fn in_the_last_chapter_a_file_with_one_user_lives_with_it() {
    let sources = files::sources(all().last().unwrap());
    let mut imports = imports(&sources);
    // The loop calls its own methods without naming their files.
    for (name, _) in sources.iter().filter(|(_, source)| source.contains("\nimpl Agent {")) {
        imports.entry("agent".into()).or_default().insert(module_of(name));
    }
    assert_none(misplaced(&imports));
}

#[test]
fn from_s14_neither_the_loop_nor_a_feature_writes_to_the_terminal() {
    in_each_chapter(14, |sources| {
        let mut faults = Vec::new();
        for (name, source) in sources {
            let module = module_of(name);
            let is_bound = module == "agent" || module.starts_with("features::");
            // These two only ask.
            let source = source.replace("ui::is_closed", "").replace("ui::style", "");
            if is_bound && source.contains("ui::") && !FRONT_ENDS.contains(&&*owner(&module)) {
                faults.push(format!("{name} calls `ui`; speak through `tell`"));
            }
        }
        faults
    });
}

fn imports_of(files: &[(&str, &str)]) -> Imports {
    imports(
        &files.iter().map(|(name, code)| (format!("src/{name}.rs"), code.to_string())).collect(),
    )
}

#[test]
fn the_check_catches_each_way_to_write_an_upward_import() {
    for (code, count) in [
        ("use crate::agent::Agent;", 1),
        ("use crate::{agent, os::ui};", 1),
        ("use crate::agent::{\n    Agent,\n    bus,\n};", 2),
        ("fn f() { super::super::agent::run() }", 1),
        ("use super::ui; use crate::os::{ui}; \n// crate::agent", 0),
    ] {
        let imports =
            imports_of(&[("agent", ""), ("agent/bus", ""), ("os/text", code), ("os/ui", "")]);
        assert_eq!(upward(&imports, 0).len(), count, "{code}");
    }
}

#[test]
fn the_check_catches_a_later_feature_and_a_file_that_has_one_user() {
    let imports = imports_of(&[
        ("features/early", "use crate::features::late::part; use crate::os::{shared, single};"),
        ("features/late", "use crate::features::early; use crate::os::shared;"),
        ("features/late/part", "use crate::agent::helper;"),
        ("agent/helper", ""),
        ("os/shared", ""),
        ("os/single", ""),
    ]);
    let first = [("features::early".into(), 2), ("features::late".into(), 3)].into();
    assert_eq!(from_later_features(&imports, &first).len(), 1);
    assert_eq!(misplaced(&imports).len(), 2);
}
