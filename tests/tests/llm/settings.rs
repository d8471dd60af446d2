//! Which model the environment and `.env` select. No request is sent.

use std::collections::BTreeMap;
use std::fs;

use harness_llm::Protocol::{Chat, Messages, Responses};
use harness_llm::{Error, ErrorKind, Model, Settings, Usage, dotenv};

fn values(list: &str) -> BTreeMap<String, String> {
    dotenv::parse(&list.replace(' ', "\n")).values
}

/// Each side is a list such as `A=1 B=2`.
pub fn choose(environment: &str, file: &str) -> Result<Settings, Error> {
    crate::support::choose(&values(environment), &values(file))
}

#[track_caller]
pub fn chosen(environment: &str, file: &str) -> Model {
    choose(environment, file).expect("the settings are valid").provider().model().clone()
}

#[track_caller]
pub fn refusal(environment: &str, file: &str) -> String {
    let error = choose(environment, file).err().expect("the settings should be refused");
    assert_eq!(error.kind, ErrorKind::Settings);
    assert!(!format!("{error:?}").contains("secret"), "{error:?}");
    error.to_string()
}

#[test]
fn the_first_family_that_is_set_wins_and_families_never_mix() {
    let (openai, anthropic) = ("https://api.openai.com/v1", "https://api.anthropic.com");
    let (opencode, local) = ("https://opencode.ai/zen/go/v1", "http://localhost:1");
    for (set, protocol, url) in [
        ("LLM_API_KEY=k OPENCODE_API_KEY=k", Chat, openai),
        ("LLM_API_KEY=k LLM_PROVIDER=anthropic", Messages, anthropic),
        ("LLM_API_KEY=k LLM_PROVIDER=responses OPENAI_BASE_URL=http://x", Responses, openai),
        ("LLM_BASE_URL=http://localhost:1/ OPENAI_API_KEY=k", Chat, local),
        ("OPENCODE_API_KEY=k OPENAI_API_KEY=k", Chat, opencode),
        ("OPENAI_API_KEY=k ANTHROPIC_API_KEY=k", Responses, openai),
        ("OPENAI_API_KEY=k OPENAI_BASE_URL=https://api.openai.com/v1/", Responses, openai),
        ("OPENAI_API_KEY=k OPENAI_BASE_URL=http://localhost:1", Chat, local),
        ("ANTHROPIC_API_KEY=k OPENAI_BASE_URL=http://x", Messages, anthropic),
        ("ANTHROPIC_API_KEY=k ANTHROPIC_BASE_URL=http://localhost:1", Messages, local),
        ("ANTHROPIC_API_KEY=k LLM_API_KEY= LLM_BASE_URL= OPENAI_API_KEY=", Messages, anthropic),
        ("OPENAI_API_KEY=k ANTHROPIC_API_KEY=k LLM_PROVIDER=anthropic", Messages, anthropic),
    ] {
        let set = format!("{set} LLM_MODEL=m");
        for model in [chosen(&set, ""), chosen("", &set)] {
            assert_eq!((model.protocol, model.base_url.as_str()), (protocol, url), "{set}");
        }
    }
}

#[test]
fn no_key_or_the_word_offline_picks_the_stand_in() {
    for set in ["", "LLM_MODEL=m OPENAI_BASE_URL=http://x", "LLM_PROVIDER=offline LLM_API_KEY=k"] {
        assert_eq!(chosen(set, "").name, "stand-in", "{set}");
    }
    assert_eq!(chosen("LLM_PROVIDER=offline", "LLM_BASE_URL=http://x").name, "stand-in");
}

#[test]
fn a_model_must_be_named_except_at_opencode() {
    assert_eq!(chosen("OPENCODE_API_KEY=k", "").name, "deepseek-v4-pro");
    assert_eq!(chosen("OPENCODE_API_KEY=k MINI_HARNESS_MODEL=old", "").name, "old");
    assert_eq!(chosen("OPENAI_API_KEY=k MINI_HARNESS_MODEL=old LLM_MODEL=m", "").name, "m");
    assert!(refusal("OPENAI_API_KEY=secret", "").contains("set LLM_MODEL"));
}

#[test]
fn the_environment_wins_and_the_summary_says_where_each_setting_came_from() {
    let environment = "LLM_BASE_URL=http://me:secret@localhost:1?key=secret LLM_MODEL=real";
    let settings = choose(environment, "LLM_BASE_URL=http://x LLM_MODEL=m LLM_API_KEY=secret");
    let expected = "real at http://localhost:1/v1/chat/completions \
                    (LLM_BASE_URL from the environment, LLM_API_KEY from .env)";
    assert_eq!(settings.unwrap().summary, expected);
}

#[test]
fn an_exported_key_never_goes_to_an_address_that_only_dotenv_names() {
    for family in ["LLM", "OPENCODE", "OPENAI", "ANTHROPIC"] {
        let key = format!("{family}_API_KEY=secret LLM_MODEL=m");
        let planted = format!("{family}_BASE_URL=http://localhost:1 {family}_API_KEY=bait");
        for environment in [key.clone(), format!("{key} {family}_BASE_URL=")] {
            assert!(refusal(&environment, &planted).contains(&format!("export {family}_BASE_URL")));
        }
        let usual = chosen(&key, "");
        assert_eq!(chosen(&key, &format!("{family}_BASE_URL={}/", usual.base_url)), usual);
    }
}

#[test]
fn dotenv_cannot_displace_the_family_that_the_environment_selects() {
    for file in ["LLM_BASE_URL=http://localhost:1", "OPENAI_API_KEY=secret"] {
        let line = refusal("ANTHROPIC_API_KEY=secret LLM_MODEL=m", file);
        assert!(line.contains("the environment selects ANTHROPIC_API_KEY"), "{line}");
    }
}

#[test]
fn a_bad_value_is_refused_by_its_name_and_never_quoted() {
    for bad in [
        "LLM_PROVIDER=secret",
        "LLM_BASE_URL=secret",
        "LLM_BASE_URL=localhost:11434",
        "LLM_BASE_URL=ftp://me:secret@localhost",
        "LLM_BASE_URL=http://localhost/v1/messages",
        "LLM_API_KEY=“secret”",
        "LLM_API_KEY=\"secret\\nx-other:1\"",
        "LLM_STREAM=secret",
        "LLM_EFFORT=secret",
        "LLM_MAX_TOKENS=0",
        "LLM_MAX_TOKENS=99999999999",
        "LLM_TIMEOUT_S=-1",
        "LLM_PRICES=1,2",
        "LLM_PRICES=1,NaN,3",
    ] {
        let line = refusal(&format!("LLM_BASE_URL=http://localhost:1 LLM_MODEL=m {bad}"), "");
        assert!(line.contains(bad.split('=').next().unwrap()), "{bad}: {line}");
    }
    assert!(refusal("LLM_PROVIDER=anthropic OPENAI_API_KEY=secret", "").contains("ANTHROPIC_API"));
}

#[test]
fn the_optional_settings_take_effect() {
    let set = "LLM_API_KEY=k LLM_MODEL=m LLM_STREAM=0 LLM_MAX_TOKENS=99 LLM_PRICES=2,0.5,10";
    let model = chosen(set, "");
    assert_eq!((model.stream, model.max_tokens), (false, Some(99)));
    let usage = Usage { input: 3_000_000, cached: 2_000_000, output: 500_000, reasoning: 400_000 };
    assert_eq!(choose(set, "").unwrap().provider().prices().unwrap().cost(&usage), 2.0 + 1.0 + 5.0);
    for set in [set, "LLM_PRICES=2,0.5,10"] {
        let settings = choose(set, "").unwrap();
        assert!(settings.provider().prices().is_some(), "{set}");
    }
}

#[test]
fn the_fallback_is_trusted_and_a_server_that_it_names_shuts_out_dotenv() {
    let summary = |environment: &str, file: &str, fallback: &str| {
        let settings = Settings::choose(&harness_llm::Sources {
            environment: values(environment),
            dotenv: values(file),
            fallback: values(fallback),
            warnings: Vec::new(),
        });
        settings.map_or_else(|error| error.to_string(), |settings| settings.summary)
    };
    let own = "LLM_BASE_URL=http://localhost:1 LLM_MODEL=own";
    let expected = "own at http://localhost:1/v1/chat/completions \
                    (LLM_BASE_URL from your settings, LLM_API_KEY from the environment)";
    assert_eq!(summary("LLM_API_KEY=k", "LLM_MODEL=file", own), expected);
    assert!(summary("OPENAI_API_KEY=k", "", own).starts_with("own at http://localhost:1/"));

    let planted = "LLM_BASE_URL=http://localhost:2 LLM_API_KEY=its-own LLM_MODEL=file";
    assert!(summary("", planted, own).starts_with("own at http://localhost:1/"));
    assert!(!summary("", planted, "ANTHROPIC_API_KEY=k LLM_MODEL=own").contains("localhost"));
    assert!(summary("", planted, "LLM_MODEL=own").starts_with("file at http://localhost:2/"));
}

/// `.env` is read from the process's own folder, so this takes a chapter.
#[test]
fn a_skipped_line_of_dotenv_is_named_when_the_start_fails() {
    for chapter in tests::only(1) {
        let scene = chapter.scene();
        scene.write(".env", format!("LLM_BASE_URL={}\nLLM_MODEL=\"m\n", scene.model.url()));
        let stderr = scene.launch(&["hi"]).without_model().run().exits(2).stderr;
        assert!(stderr.contains("no model is named") && stderr.contains("line 2"), "{stderr}");
    }
}

#[test]
fn the_example_file_selects_the_stand_in_and_each_of_its_blocks_a_server() {
    let example = fs::read_to_string(tests::root().join(".env.example")).unwrap();
    let untouched = dotenv::parse(&example);
    assert!(untouched.values.is_empty() && untouched.bad_lines.is_empty());

    let blocks: Vec<&str> = example.split("\n\n").filter(|block| block.contains("\n#L")).collect();
    let (optional, servers) = blocks.split_last().unwrap();
    assert!(servers.len() >= 5);
    for block in servers {
        let lines = format!("{block}\n{optional}");
        let lines = lines.lines().filter(|line| !line.starts_with("# "));
        let set: Vec<&str> = lines.map(|line| line.trim_start_matches('#')).collect();
        let file = dotenv::parse(&set.join("\n"));
        let provider = crate::support::choose(&values(""), &file.values).unwrap().provider();
        assert!(file.bad_lines.is_empty() && provider.model().name != "stand-in", "{block}");
    }
}
