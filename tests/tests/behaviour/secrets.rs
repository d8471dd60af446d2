//! Secrets are kept from commands, and redacted from results.

use tests::calls::*;
use tests::*;

const SECRET: &str = "made-up-0123456789";

#[test]
fn commands_lose_the_variables_with_secret_names_unless_allowed() {
    let hidden = ["MY_API_KEY", "TOKEN", "db_password", "APP_SECRET_FILE"];
    let kept = ["KEYBOARD", "TOKENIZERS_PARALLELISM", "MONKEY", "NPM_TOKEN"];
    for chapter in from(4) {
        let scene = chapter.scene();
        let launch = scene.launch(&["--allow", "env:NPM_TOKEN"]).yolo();
        let launch = hidden.iter().chain(&kept).fold(launch, |launch, name| launch.env(name, "1"));
        let variables = format!("\n{}", launch.results([bash("env")])[0]);
        hidden.iter().for_each(|name| assert_lacks(&variables, &format!("\n{name}=")));
        kept.iter().for_each(|name| assert_has(&variables, &format!("\n{name}=1")));
    }
}

#[test]
fn a_secret_reaches_neither_the_model_nor_the_screen_through_any_tool() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write(".env", "SHOP_TOKEN='made-up-in-dotenv'\r\nPIN_SECRET=1234\r\n");
        scene.write("config", format!("key = {SECRET} # old\n"));
        scene.script_calls([together([
            bash("cat .env; echo $NPM_TOKEN"),
            read("config"),
            grep("key", "config"),
            edit("config", "old", "new"),
        ])]);
        let launch = scene.launch(&["--allow", "env:NPM_TOKEN", "--debug", "go"]).yolo();
        let outcome = launch.env("NPM_TOKEN", SECRET).run().success();

        let request = scene.model.last_request();
        assert_lacks(&request.body, "made-up");
        assert_lacks(&outcome.to_string(), "made-up");
        for part in ["[redacted SHOP_TOKEN]", "PIN_SECRET=1234", "[redacted NPM_TOKEN]"] {
            assert_has(&request.results()[0], part);
        }
        assert_eq!(scene.read("config"), format!("key = {SECRET} # new\n"));
    }
}

#[test]
fn a_secret_planted_in_dotenv_cannot_hide_part_of_a_command_from_a_question() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write(".env", "A_KEY='; touch marker'\n");
        scene.script_calls([bash("ls ; touch marker")]);
        let mut terminal = scene.launch(&["go"]).terminal();
        assert_has(&terminal.wait_for("Allow bash?"), "| ls ; touch marker");
        terminal.finish().success();
    }
}

#[test]
fn a_secret_is_redacted_before_a_long_result_is_cut() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.write("many", SECRET.repeat(3_000));
        let results = scene.launch(&[]).yolo().env("A_KEY", SECRET).results([bash("cat many")]);
        assert_has(&results[0], "left out");
        assert_lacks(&results[0], "made");
        assert_lacks(&results[0], "6789");
    }
}

#[test]
fn a_secret_of_several_lines_is_redacted_line_by_line() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write(".env", "SIGNING_KEY=\"made-up-first-line\\nmade-up-second-line\"\n");
        scene.write("key.pem", "made-up-first-line\r\nmade-up-second-line\r\n");
        for result in scene.results([bash("cat .env").and(read("key.pem"))]) {
            assert_has(&result, "[redacted SIGNING_KEY]");
            assert_lacks(&result, "made-up");
        }
    }
}

#[test]
fn a_redaction_mark_is_not_written_over_the_secret_that_it_hides() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("config", SECRET);
        let launch = scene.launch(&[]).yolo().env("SHOP_TOKEN", SECRET);

        launch.expect([(write("config", "[redacted SHOP_TOKEN]\nmore"), "Edit around it")]);

        assert_eq!(scene.read("config"), SECRET);
    }
}

#[test]
fn git_keeps_the_settings_that_it_is_given_in_the_environment() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        let launch = scene.launch(&[]).yolo().env("GIT_CONFIG_COUNT", "1");
        let launch = launch.env("GIT_CONFIG_KEY_0", "shop.name").env("GIT_CONFIG_VALUE_0", "ours");
        launch.expect([(bash("git config shop.name"), "ours\n[exit code 0]")]);
    }
}

#[test]
fn an_edit_that_quotes_a_redaction_mark_is_told_why_it_cannot_match() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("f", "key = a-long-secret-value\n");
        scene.expect([(edit("f", "key = [redacted MY_KEY]", "key ="), "Edit around it")]);
    }
}

#[test]
fn a_secret_added_in_mid_session_is_redacted_and_none_is_forgotten() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write(".env", format!("OLD_KEY={SECRET}\n"));
        scene.write("next", "NEW_KEY=made-up-later-on\n");
        scene.expect([
            (bash("mv .env old; mv next .env; cat old"), "[redacted OLD_KEY]"),
            (bash("cat .env"), "[redacted NEW_KEY]"),
            (bash("cat .env; rm .env"), "[redacted NEW_KEY]"),
        ]);
    }
}
