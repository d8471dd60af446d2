//! docs/reference.md lists what the chapters really offer, each with the chapter that brings it.

use std::collections::BTreeSet;
use std::fs;

use tests::{each_from, root, say};

/// The first word in backticks of each table row whose second cell names a chapter up to `last`.
fn listed_up_to(last: &str) -> BTreeSet<String> {
    let page = fs::read_to_string(root().join("docs/reference.md")).unwrap();
    let entry = |row: &str| {
        let mut cells = row.strip_prefix("| `")?.split(" | ");
        let name = cells.next()?.split(['`', ' ']).next()?;
        let is_due = ("s01"..=last).contains(&cells.next()?);
        // `mcp__SERVER__TOOL` stands for tools that only a server brings.
        (is_due && !name.starts_with("mcp__")).then(|| name.to_string())
    };
    page.lines().filter_map(entry).collect()
}

#[test]
fn the_reference_lists_each_flag_command_and_tool_from_its_own_chapter() {
    for chapter in each_from(1) {
        let scene = chapter.scene();
        scene.write(".agents/skills/any/SKILL.md", "---\ndescription: Any\n---\n");
        scene.script([say("Hello.")]);
        let flags = scene.launch(&["--help"]).run().success().stdout;
        let commands = scene.launch(&[]).input("/help\nHello.\n").run().success().stdout;

        let first_words =
            flags.lines().chain(commands.lines()).filter_map(|line| line.split_whitespace().next());
        let names = first_words.filter(|word| word.starts_with("--") || word.starts_with('/'));
        let mut offered: BTreeSet<String> = names.map(String::from).collect();
        // From s34, the skill above is a command too.
        offered.remove("/any");
        offered.extend(scene.model.last_request().tools);

        assert_eq!(offered, listed_up_to(&chapter.name));
    }
}
