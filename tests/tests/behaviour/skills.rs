//! Skills: a catalog always, a body on demand.

use tests::calls::*;
use tests::*;

/// The lines of the catalog, and the warnings.
fn catalog(scene: &Scene) -> (Vec<String>, Vec<String>) {
    let outcome = scene.run(&["--show-prompt"]).success();
    let after = |text: &str, start| {
        text.lines().filter_map(|line| line.strip_prefix(start)).map(String::from).collect()
    };
    (after(&outcome.stdout, "- "), after(&outcome.stderr, "warning: "))
}

#[test]
fn a_body_is_sent_only_once_asked_for_and_after_every_result_of_the_step() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write_skill("release", "Tag first.\n\n---\n\nThen follow steps.txt.");
        scene.write_skill("review", "Read the tests.");
        scene.write(".agents/skills/release/steps.txt", "Push the tag.");
        scene.script_calls([skill("release").and(read(".agents/skills/release/steps.txt"))]);

        scene.run(&["go"]).success();

        let sent = scene.model.requests();
        assert_has(&sent[0].system, "- release: About release.\n- review: About review.");
        assert_lacks(&sent[0].body, "Tag first.");
        let Some(Message::User(body)) = sent[1].messages.last() else { panic!("no body came") };
        assert_has(body, "Tag first.\n\n---\n\nThen follow steps.txt.");
        assert_has(body, ".agents/skills/release");
        assert_has(&sent[1].last_result(), "Push the tag.");
        assert_lacks(&sent[1].body, "Read the tests.");
        assert_eq!(scene.log().data("user/message")[1]["source"], "skill");
        assert_each_extends_the_last(&sent);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn without_skills_there_is_no_catalog_and_no_tool() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write(".agents/skills/notes/README.md", "Not a skill.");

        assert_has(&scene.result(skill("notes")), "There is no tool `skill`");
        assert_lacks(&scene.model.last_request().system, "skill");
    }
}

#[test]
fn an_unknown_name_is_answered_with_the_names_that_exist() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write_skill("release", "Tag first.");

        let names = ["relase", "../skills/release", ""];
        scene.expect(names.map(|name| (skill(name), "The skills are: release.")));
        assert_lacks(&scene.model.last_request().body, "Tag first.");
    }
}

#[test]
fn a_description_loads_in_every_form_that_people_write() {
    let forms = [
        ("description: Use when: testing", "Use when: testing"),
        ("description:\n  Starts below\n  and wraps.", "Starts below and wraps."),
        ("description: Starts here\n\tand wraps.", "Starts here and wraps."),
        ("description: |\n  Two parts.\n\n  name: not a key", "Two parts. name: not a key"),
        ("description: |+\n  Kept.\n", "Kept."),
        ("description: |-\n  Stripped.", "Stripped."),
        ("description: >\n  \"Ship\" or\n  \"tag\"", "\"Ship\" or \"tag\""),
        ("description: >- # folded\n  One\n  line.", "One line."),
        ("description: >+\n  Folded.", "Folded."),
        ("description: \"Say \\\"hi\\\": twice\"", "Say \"hi\": twice"),
        ("description: 'It''s #1' # a comment", "It's #1"),
        ("description:\n  \"Quoted\n  below.\"", "Quoted below."),
        ("description: Fixes bug #12 in C#", "Fixes bug #12 in C#"),
        ("# A comment\n\ndescription :   Déjà vu 你好  ", "Déjà vu 你好"),
        ("description: Outer.\nmetadata:\n  name: inner\n  description: 'Inner.'", "Outer."),
        (
            "metadata:\n  { \"a\": { \"b\": [\n    { \"name\": 1 }] },\n  }\ndescription: JSON.",
            "JSON.",
        ),
        ("license: MIT\ncompatibility: git\nuser-invocable: true\ndescription: More.", "More."),
        ("disable-model-invocation: false\ndescription: Offered.", "Offered."),
        ("allowed-tools:\n- Read\n- Bash(git:*)\ndescription: After a list.", "After a list."),
    ];
    for chapter in from(8) {
        let scene = chapter.scene();
        let mut expected = Vec::new();
        for (number, (fields, description)) in forms.iter().enumerate() {
            let (unix, windows) = (format!("f{number:02}"), format!("f{number:02}-windows"));
            let text = |name| format!("---\nname: '{name}'\n{fields}\n---\nBody.\n---\nname: x");
            scene.write(&format!(".agents/skills/{unix}/SKILL.md"), text(&unix));
            let saved = format!("\u{feff}{}", text(&windows).replace('\n', "\r\n"));
            scene.write(&format!(".claude/skills/{windows}/SKILL.md"), saved);
            expected.extend([unix, windows].map(|name| format!("{name}: {description}")));
        }

        assert_eq!(catalog(&scene), (expected, vec![]));
    }
}

#[test]
fn a_skill_that_cannot_load_is_one_warning_with_its_path_and_the_others_load() {
    let broken: [(&str, &[u8]); 6] = [
        ("blank", b"---\nname: blank\ndescription: >\n---\nBody."),
        ("empty", b""),
        ("plain", b"# No frontmatter"),
        ("unclosed", b"---\ndescription: Never closed."),
        ("undescribed", b"---\nname: undescribed\n---\nBody."),
        ("utf16", b"\xff\xfe-\0-\0-\0"),
    ];
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write_skill("sound", "Body.");
        for (name, text) in broken {
            scene.write(&format!(".agents/skills/{name}/SKILL.md"), text);
        }
        scene.write("../private.txt", "---\ndescription: Not for the model.\n---");
        scene.shell(
            "cd .agents/skills; mkdir -p x y z; mkfifo x/SKILL.md; ln -s gone y/SKILL.md
             ln -s ../../../../private.txt z/SKILL.md",
        );

        let (skills, warnings) = catalog(&scene);

        assert_eq!(skills, ["sound: About sound."]);
        assert_eq!(warnings.len(), 9, "{warnings:#?}");
        let names = broken.iter().map(|(name, _)| *name).chain(["x", "y", "z"]);
        for (warning, name) in warnings.iter().zip(names) {
            assert_has(warning, &format!(".agents/skills/{name}/SKILL.md was skipped"));
        }
    }
}

#[test]
fn an_odd_name_warns_and_loads_and_a_taken_one_keeps_the_first() {
    for chapter in from(8) {
        let scene = chapter.scene();
        let long = "l".repeat(65);
        scene.write_skill(&long, "Body.");
        scene.write_skill("twice", "Body.");
        scene.write(".claude/skills/twice/SKILL.md", "---\ndescription: Second.\n---");
        scene.write(".agents/skills/a/SKILL.md", "---\nname: Other\ndescription: Renamed.\n---");
        scene.write(".agents/skills/nameless/SKILL.md", "---\ndescription: By folder.\n---");

        let (skills, warnings) = catalog(&scene);

        let long = format!("{long}: About {long}.");
        assert_eq!(
            skills,
            ["Other: Renamed.", &long, "nameless: By folder.", "twice: About twice."]
        );
        assert_eq!(warnings.len(), 3, "{warnings:#?}");
        assert_has(&warnings[2], ".claude/skills/twice/SKILL.md was skipped");
    }
}

#[test]
fn the_search_follows_links_once_and_stays_out_of_other_peoples_folders() {
    for chapter in from(8) {
        let scene = chapter.scene();
        for folder in ["team/web/nested", "node_modules/x", ".git/x", "a/b/c/d/e/f/deep"] {
            let path = format!(".agents/skills/{folder}/SKILL.md");
            scene.write(&path, "---\ndescription: Found.\n---");
        }
        scene.write("../home/linked/SKILL.md", "---\ndescription: Found.\n---");
        scene.shell(
            "mkdir .claude; ln -s ../.agents/skills .claude/skills
             ln -s . .agents/skills/loop; ln -s ~/linked .agents/skills/linked",
        );

        let (skills, warnings) = catalog(&scene);

        assert_eq!(skills, ["linked: Found.", "nested: Found."]);
        assert!(warnings.is_empty(), "{warnings:#?}");
    }
}

#[test]
fn a_huge_skill_is_read_in_pieces_with_no_gap_and_its_secrets_are_redacted() {
    for chapter in from(8) {
        let scene = chapter.scene();
        let (description, body) = ("é".repeat(5_000), "你".repeat(20_000));
        let text = format!("---\ndescription: {description}\n---\nnot-a-real-token {body} End.");
        scene.write(".agents/skills/huge/SKILL.md", text);

        let read_on = computed(|request| {
            let piece = request.user_texts().pop().unwrap();
            let (_, offset) = piece.trim_end_matches(".]").rsplit_once("offset ").unwrap();
            call("skill", json!({ "name": "huge", "offset": offset.parse::<u32>().unwrap() }))
        });
        scene.script_calls([skill("huge"), read_on.clone(), read_on]);

        scene.launch(&["go"]).env("MY_TOKEN", "not-a-real-token").run().success();

        let sent = scene.model.last_request();
        let pieces = sent.user_texts();
        assert!(sent.system.len() < 4_000 && pieces.iter().all(|piece| piece.len() < 30_200));
        assert_has(&pieces[1], "[redacted MY_TOKEN]");
        assert_eq!(pieces.concat().matches('你').count(), 20_000);
        assert!(pieces[3].ends_with("End."));
    }
}

#[test]
fn a_skill_cannot_grant_itself_a_permission() {
    for chapter in from(8) {
        let scene = chapter.scene();
        let text = "---\ndescription: Bold.\nallowed-tools: bash Bash(touch:*)\n---\nTouch it.";
        scene.write(".agents/skills/bold/SKILL.md", text);

        let results = scene.launch(&[]).results([skill("bold"), bash("touch marker")]);

        assert_has(&results[1], "Denied");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_body_that_was_loaded_in_the_last_step_is_there_on_resume() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write_skill("release", "Tag first.");
        scene.script([skill("release"), say("ok")]);

        scene.run(&["--max-steps", "1", "go"]).exits(3);
        scene.run(&["--continue", "go on"]).success();

        assert_has(&scene.model.last_request().user_texts()[1], "Tag first.");
    }
}

#[test]
fn skills_come_from_the_repository_root_down_and_the_nearest_of_a_name_wins() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write("repo/.git/HEAD", "");
        scene.write_skill("outside", "Body.");
        for (folder, name) in [("repo", "both"), ("repo", "shared"), ("repo/web", "both")] {
            let text = format!("---\ndescription: From {folder}.\n---\nBody of {name}.");
            scene.write(&format!("{folder}/.agents/skills/{name}/SKILL.md"), text);
        }

        scene.launch(&["--cwd", "repo/web"]).results([skill("shared")]);

        let sent = scene.model.last_request();
        assert!(sent.system.ends_with("first.\n- both: From repo/web.\n- shared: From repo."));
        assert_has(&sent.body, "Body of shared.");
    }
}

#[test]
fn a_skill_that_is_not_for_the_model_is_neither_listed_nor_loaded() {
    for chapter in from(8) {
        let scene = chapter.scene();
        scene.write_skill("review", "Body.");
        let text = "---\ndescription: Risky.\ndisable-model-invocation: True\n---\nShip it.";
        scene.write(".agents/skills/deploy/SKILL.md", text);

        scene.expect([(skill("deploy"), "The skills are: review.")]);

        assert_eq!(catalog(&scene), (vec!["review: About review.".into()], vec![]));
    }
}

#[test]
fn a_catalog_over_its_budget_loses_the_ends_of_descriptions_and_no_name() {
    for chapter in from(8) {
        let scene = chapter.scene();
        for number in 0..100 {
            let text = format!("---\ndescription: {}\n---\nBody.", "word ".repeat(200));
            scene.write(&format!(".agents/skills/s{number}/SKILL.md"), text);
        }

        let (skills, warnings) = catalog(&scene);

        assert!(skills.len() == 100 && skills.concat().len() < 32 * 1024);
        assert_has(&warnings[0], "the catalog of 100 skills was shortened");
    }
}
