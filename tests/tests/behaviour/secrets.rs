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
        scene.shell("touch -t 202001010000 .env next");
        scene.expect([
            (bash("mv .env old; mv next .env; cat old"), "[redacted OLD_KEY]"),
            (bash("cat .env"), "[redacted NEW_KEY]"),
            (bash("cat .env; rm .env"), "[redacted NEW_KEY]"),
        ]);
    }
}

/// Each path, and its text around a secret.
const SECRET_FILES: [(&str, &str); 20] = [
    (".env.local", "A_KEY=@\n"),
    ("api/deep/.ENV", "export DB_PASS='@'\n"),
    ("prod.env", "DATABASE_URL=postgres://app:@@localhost/app\n"),
    (".envrc", "export GITHUB_PAT=@ # mine\n"),
    (".dev.vars", "APIKEY=`@`\n"),
    (".env.yaml", "MYSQL_PWD: @\n"),
    (".env.test", "A_KEY=@#comment\n"),
    (".env.hooks", "NOTIFY=https://example.invalid/hook?id=1&token=@\n"),
    (".npmrc", "//example.invalid/:_authToken=@\n"),
    (".netrc", "machine m login me password @\n"),
    (".pgpass", "localhost:5432:*:me:@\n"),
    (".git-credentials", "https://me:@@example.invalid\n"),
    (".pypirc", "[index]\npassword = @\n"),
    ("config/master.key", "@\n"),
    ("deploy", "-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----\n"),
    ("../.env", "A_TOKEN=@\n"),
    ("../home/.ssh/id_test", "-----BEGIN OPENSSH PRIVATE KEY-----\n@\n"),
    ("../home/.aws/credentials", "aws_secret_access_key = @\n"),
    ("../home/.docker/config.json", r#"{"auths": {"x": {"auth": "@"}}}"#),
    ("../home/.config/gh/hosts.yml", "example.invalid:\n  oauth_token: @\n"),
];

#[test]
fn what_may_not_be_read_is_redacted_from_a_commands_output_too() {
    for chapter in from(4) {
        let scene = chapter.scene();
        for (number, (path, text)) in SECRET_FILES.iter().enumerate() {
            scene.write(path, text.replacen('@', &format!("{SECRET}-{number:02}"), 1));
        }
        let paths = SECRET_FILES.map(|(path, _)| path);
        scene.expect(paths.map(|path| (read(path), "off limits")));

        let printed = scene.result(bash(&format!("cat {}", paths.join(" "))));

        assert_lacks(&printed, "made-up");
        assert_eq!(printed.matches("[redacted ").count(), paths.len(), "{printed}");
    }
}

#[test]
fn credentials_are_closed_even_if_the_home_folder_is_the_workspace() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.write("../home/.ssh/config", "marmalade");
        let cases = [(read(".ssh/config"), "off limits"), (grep("marmalade", "."), "No line")];
        scene.launch(&["--cwd", "../home"]).expect(cases);
    }
}

#[test]
fn passwords_in_variables_and_remotes_are_redacted_and_the_harmless_is_left_alone() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.shell(&format!(
            "git init -q; git remote add origin https://me:{SECRET}-git@localhost/x"
        ));
        let harmless = "API_URL=http://localhost:8080/api/v1\nTOKEN_URL=https://localhost/oauth/token\n\
                        KEY_FILE=/etc/shop/public-part\nPOSTGRES_PASSWORD=postgres\n";
        scene.write(".env", format!("{harmless}MAILER=mk_Zx81Qw73Er64Ty55Ui46Op\n"));
        scene.write(".env.example", "A_KEY=put-your-key-here\n");
        let launch = scene.launch(&[]).yolo().env("PGPASSWORD", format!("{SECRET}-pg"));
        let launch = launch.env("DATABASE_URL", "mysql://app:opensesame@localhost/app");

        launch.env("PWD", &scene.workspace).expect([
            (bash("cat .env"), &*format!("{harmless}MAILER=mk_[redacted MAILER]")),
            (bash("echo $DATABASE_URL"), "mysql://app:[redacted DATABASE_URL]@localhost/app"),
            (bash("echo \"[$PGPASSWORD]\"; pwd"), &format!("[]\n{}", scene.workspace.display())),
            (read(".git/config"), "https://me:[redacted config]@localhost/x"),
            (read(".env.example"), "put-your-key-here"),
        ]);
    }
}

#[test]
fn no_cut_shows_part_of_a_secret() {
    let long = "Zq7".to_string() + &"Xy9w".repeat(300);
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.write(".env", format!("A_KEY={SECRET}\nB_KEY={long}\n"));
        let line = |shift| format!("{}needle{}\n", "x".repeat(shift), SECRET.repeat(200));
        scene.write("bundle.js", [0, 5, 11].map(line).concat());
        // So much that its middle is dropped, and so little once redacted that the gap is in view.
        scene.write("requests.log", format!("{long}\n").repeat(200));

        let calls = [read("bundle.js"), grep("needle", "."), bash("cat requests.log")];

        let results = scene.results([together(calls)]).concat();
        for piece in ["made", "6789", "Xy9wXy9wXy9w"] {
            assert_lacks(&results, piece);
        }
    }
}
