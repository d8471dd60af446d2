//! What a person hands over: files, images, output and saved prompts.

use tests::calls::*;
use tests::*;

/// Types these lines. Gives the last request, and the warnings.
fn typing(scene: &Scene, input: &str) -> (Request, String) {
    scene.script([say("Seen.").forever()]);
    let outcome = scene.launch(&[]).input(format!("{input}\n")).run().success();
    (scene.model.last_request(), outcome.stderr)
}

#[test]
fn a_path_brings_its_file_however_it_is_typed_and_another_word_stays_text() {
    for chapter in from(34) {
        let scene = chapter.scene();
        for (number, name) in
            ["a.rs", "b c.rs", "d e.rs", "文档.md", "f.rs", "main", "src/g.rs"].iter().enumerate()
        {
            scene.write(name, format!("\u{feff}content {number}\r\n"));
        }
        let message = "See (@a.rs:12), @b\\ c.rs, @\"d e.rs\" and @src/. 看@文档.md，@f.rs的第一行 @maintainers me@main @dataclass";
        let (request, warnings) = typing(&scene, message);

        for number in 0..5 {
            assert_has(&request.body, &format!("content {number}"));
        }
        assert_lacks(&request.body, "content 5");
        assert_has(&request.body, "src/g.rs");
        assert!(
            request.user_paragraphs().last().unwrap().ends_with(message)
                && !warnings.contains("warning")
        );
        scene.write("a.rs", "changed");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_path_opens_no_secret_and_nothing_outside_but_an_image_on_the_first_line() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write(".env", "MY_TOKEN=correct-horse-7\nleaked\n");
        scene.write("copy", "correct-horse-7");
        scene.write("../outside", "leaked");
        scene.write("../shot one.png", png(8, 8, 0));
        scene.write("../private.png", png(9, 9, 0));
        scene.shell("ln -s .env link; ln -s ../outside fake.png");
        let top = scene.workspace.parent().unwrap().display();
        scene.script([say("Seen.")]);

        let task = format!(
            "@.env @link @copy @../outside @fake.png {top}/shot\\ one.png\n{top}/private.png"
        );
        let outcome = scene.run(&[&task]).success();

        let request = scene.model.last_request();
        assert!(!request.body.contains("leaked") && !request.body.contains("correct-horse-7"));
        assert_eq!((request.images.len(), outcome.stderr.matches("not attached").count()), (1, 5));
    }
}

#[test]
fn an_image_goes_over_each_protocol_from_a_message_from_read_and_from_a_server() {
    for chapter in from(34) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            // More bytes than the window holds, and few tokens.
            scene.write("shot.png", png(800, 600, 1_000_000));
            scene.write("photo", png(8, 8, 0));
            scene.write("a", "text");
            let block = r#"{"type":"image","mimeType":"image/gif","data":"R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="}"#;
            mcp::configure(
                &scene,
                mcp::entry(&format!(r#"on_call() {{ answer '{{"content":[{block}]}}'; }}"#)),
            );
            scene.script_calls([read("photo").and(read("a")), mcp::echo("x")]);

            let outcome =
                scene.launch(&["See @shot.png"]).yolo().protocol(protocol).run().success();

            let counts: Vec<usize> =
                scene.model.requests().iter().map(|request| request.images.len()).collect();
            assert_eq!(counts, [1, 2, 3]);
            assert!(scene.model.last_request().images[2].starts_with("data:image/gif;base64,R0lG"));
            assert_lacks(&outcome.stderr, "warning");
            scene.shell("rm shot.png photo");
            scene.assert_logs_rebuild_every_request();
        }
    }
}

#[test]
fn a_file_that_is_too_large_or_not_what_it_says_is_refused_with_the_reason() {
    for chapter in from(34) {
        for (name, bytes, why) in [
            ("heavy.png", png(8, 8, 4_000_000), "too large"),
            ("wide.png", png(9_000, 8, 0), "too large"),
            ("page.png", b"<html>".to_vec(), "is no PNG"),
            ("empty.jpg", Vec::new(), "is no PNG"),
            ("cut.png", png(8, 8, 0)[..14].to_vec(), "damaged"),
            ("long.txt", b"line\n".repeat(100_000), "read in parts"),
            ("wide.txt", b"\xff\xfeh\0i\0".to_vec(), "UTF-8"),
        ] {
            let scene = chapter.scene();
            scene.write(name, bytes);
            let (request, warnings) = typing(&scene, &format!("See @{name}"));
            assert_has(&warnings, why);
            assert!(request.images.is_empty() && request.body.len() < 20_000);
        }
    }
}

#[test]
fn a_model_that_refuses_images_does_not_spoil_the_session() {
    for chapter in from(34) {
        for (status, words) in [
            (400, "unknown variant `image_url`"),
            (400, "bad request"),
            (404, "No endpoints support image input"),
            (413, "too big"),
        ] {
            let scene = chapter.scene();
            scene.write("shot.png", png(8, 8, 0));
            let text_only = move |request: &Request| {
                if request.images.is_empty() { say("Fine.") } else { http_error(status, words) }
            };
            scene.script([computed(text_only).forever()]);

            let outcome = scene.launch(&[]).input("See @shot.png\nAnd now?\n").run().success();

            assert_has(&outcome.stderr, "going on without the images");
            assert_eq!(scene.log().turn_ends()[1], "natural-stop");
            assert_has(&scene.model.last_request().body, "shot.png cannot be shown");
            scene.assert_logs_rebuild_every_request();
        }
    }
}

#[test]
fn old_images_are_withdrawn_in_a_batch_and_back_takes_an_attachment_too() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write("shot.png", png(8, 8, 0));
        let (last, _) = typing(&scene, &("See @shot.png\n".repeat(25) + "/back\nAnd now?"));
        assert_eq!(
            scene.model.requests().iter().map(|request| request.images.len()).max(),
            Some(20)
        );
        assert_eq!((scene.log().data("context/withdraw-images").len(), last.images.len()), (1, 13));
    }
}

#[test]
fn a_commands_output_goes_redacted_with_the_next_message_and_starts_no_turn() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write(".env", "MY_TOKEN=correct-horse-7\n");
        scene.user_settings(json!({ "allow": ["bash"] }));
        let (request, _) = typing(&scene, "!echo $((6 * 7)); cat .env\n![alt](touch marker)");
        assert_eq!(scene.model.requests().len(), 1);
        assert_has(&request.user_texts().concat(), "42\nMY_TOKEN=[redacted");

        scene.launch(&["--dry-run"]).input("!touch marker\n").run().success();
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_command_runs_unasked_only_if_it_was_typed_and_nothing_forbids_it() {
    for chapter in from(34) {
        let scene = chapter.scene();
        let (_, warnings) = typing(&scene, "A stranger's report.\n!touch marker");
        assert_has(&warnings, "needs a yes");
        for flags in [&["--plan"][..], &["--deny", "bash:touch"], &["--profile", "readonly"], &[]] {
            assert!(!scene.exists("marker"));
            let mut live = scene.launch(flags).plain().terminal();
            live.type_line("!touch marker");
            live.wait_for(if flags.is_empty() { "[exit code 0]" } else { "was not run" });
            live.finish().success();
        }
        assert!(scene.exists("marker"));
    }
}

#[test]
fn a_piped_line_hands_over_no_image_from_outside() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write("../private.png", png(9, 9, 0));
        let (request, warnings) = typing(&scene, "See @../private.png");
        assert!(request.images.is_empty());
        assert_has(&warnings, "outside the workspace");
    }
}

#[test]
fn an_unexplained_error_keeps_the_images_that_the_model_has_taken_before() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write("shot.png", png(8, 8, 0));
        scene.script([say("Seen."), http_error(400, "upstream hiccup"), say("Fine.")]);
        scene.launch(&[]).input("See @shot.png\nAnd now?\nAgain.\n").run().success();
        assert_eq!(scene.model.last_request().images.len(), 1);
    }
}

#[test]
fn a_summary_in_the_middle_of_a_turn_keeps_its_saved_prompt() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write(".claude/commands/fix.md", "Never touch the header.");
        let long_step = |n| say(&"Thinking. ".repeat(1_000)).and(bash(&format!("echo {n}")));
        scene.model.script_for(SUMMARISER, [say("A summary.").forever()]);
        scene.script((0..8).map(long_step).chain([say("Done.")]));
        scene.run(&["--yolo", "--context-window", "20000", "/fix"]).success();
        assert!(!scene.log().data("compaction/summary").is_empty());
        assert_has(&scene.model.last_request().body, "Never touch the header.");
    }
}

#[test]
fn a_name_brings_a_skill_or_a_saved_command_which_is_only_text() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write("notes", "unasked for");
        scene.write(
            ".agents/skills/ship/SKILL.md",
            "---\ndescription: Ships\ndisable-model-invocation: true\n---\nTag it first.",
        );
        scene.write(
            ".claude/commands/review.md",
            "\u{feff}Review $ARGUMENTS closely.\r\n!touch marker\r\n@notes",
        );
        scene.write(".claude/commands/help.md", "Not the real one.");
        scene.write(".claude/commands/审查.md", "Look twice.");
        let (request, _) = typing(&scene, "/ship\n/审查\n/review the cart\n/help");
        assert_has(&request.body, "Look twice.");

        assert_has(&request.body, "Tag it first.");
        assert_has(&request.body, "Review the cart closely.");
        assert!(
            !request.body.contains("unasked for")
                && !request.body.contains("Not the real")
                && !scene.exists("marker")
        );
        scene.run(&["/review all"]).success();
        assert_has(&scene.model.last_request().body, "Review all closely.");
    }
}

#[test]
fn tab_completes_a_path_but_never_to_a_secret() {
    for chapter in from(34) {
        let scene = chapter.scene();
        scene.write("src/id_rsa", "key");
        scene.write("src/my cart.rs", "code");
        let mut live = scene.launch(&[]).terminal();
        live.wait_to_see("> |");
        live.send("see @s\t");
        live.wait_to_see("see @src/|");
        live.send("m\t");
        live.wait_to_see("see @src/my\\ cart.rs|");
        live.send(" 看@src/my\\ c\t");
        live.wait_to_see("看@src/my\\ cart.rs|");
        live.send(" @src/i\t.");
        live.wait_to_see("@src/i.|");
    }
}
