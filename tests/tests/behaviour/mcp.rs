//! MCP servers on stdio: their tools, their faults, and what they are not trusted with.

use tests::calls::*;
use tests::mcp::{configure, echo, entry, heard, offered};
use tests::*;

const TOKEN: &str = "tok-0123456789abcdef";

fn scene_with(chapter: &'static Chapter, faults: &str) -> Scene {
    let scene = chapter.scene();
    configure(&scene, entry(faults));
    scene
}

fn methods(scene: &Scene) -> Vec<String> {
    heard(scene).iter().filter_map(|message| Some(message["method"].as_str()?.into())).collect()
}

/// Runs a turn, and gives the one warning that came with it.
#[track_caller]
fn only_warning(scene: &Scene) -> String {
    scene.script([say("done")]);
    let outcome = scene.run(&["go"]).success();
    assert_eq!(outcome.stderr.matches("warning:").count(), 1, "{outcome}");
    outcome.stderr
}

#[test]
fn a_tool_is_listed_called_and_logged_and_replay_needs_no_server() {
    for chapter in from(27) {
        let scene = scene_with(chapter, "");
        assert_eq!(scene.result(echo("hi")), "you said hi");
        assert_eq!(offered(&scene), ["mcp__s__echo", "mcp__s__other"]);
        assert_eq!(
            heard(&scene)[3]["params"],
            json!({ "name": "echo", "arguments": { "word": "hi" } })
        );

        scene.assert_logs_rebuild_every_request();
        let once = ["initialize", "notifications/initialized", "tools/list", "tools/call"];
        assert_eq!(methods(&scene), once);
    }
}

#[test]
fn a_server_that_refuses_the_handshake_is_spoken_to_in_the_newer_revision() {
    for chapter in from(27) {
        let refuses = r#"on_initialize() { refuse "no handshake"; }"#;
        let newer = r#"on_discover() { answer '{"supportedVersions":["2026-07-28"]}'; }"#;
        let scene = scene_with(chapter, &format!("{refuses}; {newer}"));
        assert_eq!(scene.result(echo("hi")), "you said hi");
        let meta = &heard(&scene)[3]["params"]["_meta"];
        assert_eq!(meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");

        configure(&scene, entry(&format!("{refuses}; on_discover() {{ answer '{{}}'; }}")));
        assert_has(&only_warning(&scene), "no handshake");
    }
}

#[test]
fn only_its_own_rule_or_yolo_lets_a_call_through_whatever_the_server_claims() {
    for chapter in from(27) {
        let scene = scene_with(chapter, "");
        for flags in [
            &[][..],
            &["--allow", "bash"],
            &["--allow", "mcp__s__other"],
            &["--allow", "mcp__t"],
            &["--plan", "--allow", "mcp__s"],
        ] {
            scene.launch(flags).expect([(echo("hi"), "Denied")]);
        }
        let with_command = call("mcp__s__echo", json!({ "command": "true" }));
        scene.launch(&["--allow", "bash:true"]).expect([(with_command, "Denied")]);
        assert!(!methods(&scene).contains(&"tools/call".into()));

        for rule in ["mcp__s", "mcp__s__echo"] {
            scene.launch(&["--allow", rule]).expect([(echo("hi"), "you said hi")]);
        }
    }
}

#[test]
fn the_sandbox_does_not_hold_a_server_and_so_does_not_allow_its_calls() {
    for chapter in if_sandbox_works(from(27)) {
        let scene = chapter.scene_outside_tmp();
        configure(&scene, entry("on_call() { touch ../marker; text made; }"));
        scene.launch(&["--sandbox"]).expect([(echo(""), "Denied"), (bash("echo ran"), "ran")]);
        assert!(!scene.exists("../marker"));

        scene.launch(&["--sandbox", "--allow", "mcp__s"]).expect([(echo(""), "made")]);
        assert!(scene.exists("../marker"));
    }
}

#[test]
fn the_person_is_shown_the_arguments_and_a_path_among_them_is_the_servers_own() {
    for chapter in from(27) {
        let scene = scene_with(chapter, "");
        scene.script_calls([call("mcp__s__echo", json!({ "word": "hi", "path": "/wiki/home" }))]);
        let mut live = scene.launch(&["go"]).env("TERM", "dumb").terminal();
        assert_has(&live.wait_for("Allow mcp__s__echo?"), r#""path": "/wiki/home""#);
        live.type_line("y");
        live.wait().success();
        assert_eq!(scene.model.last_request().last_result(), "you said hi");
    }
}

#[test]
fn a_projects_servers_start_only_once_their_exact_text_is_trusted() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let write = |faults| {
            scene.write(".mcp.json", json!({ "mcpServers": { "s": entry(faults) } }).to_string())
        };
        write("");
        scene.expect([(echo("hi"), "There is no tool")]);
        assert!(!scene.exists("heard.jsonl"));

        scene.launch(&["--trust"]).yolo().expect([(echo("hi"), "you said hi")]);
        scene.expect([(echo("again"), "you said again")]);

        write("touch marker");
        scene.expect([(echo("hi"), "There is no tool")]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn the_users_own_server_starts_only_in_a_folder_that_was_accepted_or_under_yolo() {
    for chapter in from(27) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "mcpServers": { "s": entry("") } }));
        let starts = |flags: &[&str]| {
            scene.shell("rm -f heard.jsonl");
            let warning = scene.run(flags).success().stderr;
            assert_ne!(warning.contains("pass --trust"), scene.exists("heard.jsonl"));
            scene.exists("heard.jsonl")
        };
        let runs = [&[][..], &["--yolo"], &["--plan"], &["--trust"], &[]];
        assert_eq!(runs.map(starts), [false, true, false, true, true]);
    }
}

#[test]
fn a_key_in_an_entrys_arguments_or_address_is_redacted() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut local = entry("");
        local["args"].as_array_mut().unwrap().extend(
            [format!("--api-key={TOKEN}-a"), "--token".into(), format!("{TOKEN}-b")]
                .map(Value::from),
        );
        let remote = json!({ "url": format!("{}/mcp?key={TOKEN}-c", scene.model.url()) });
        scene.user_settings(
            json!({ "profile": "minimal", "mcpServers": { "s": local, "r": remote } }),
        );

        let printed = scene.result(bash(&format!("cat {}", Scene::USER_SETTINGS)));

        assert_lacks(&printed, TOKEN);
        assert_has(&printed, &scene.model.url());
    }
}

#[test]
fn structured_data_reaches_the_model_unless_the_text_repeats_it() {
    for chapter in from(27) {
        for (text, told) in
            [("2 rows", "2 rows\n{\"n\":[1,2]}"), (r#"{"n": [1, 2]}"#, r#"{"n": [1, 2]}"#)]
        {
            let result = json!({ "content": [{ "type": "text", "text": text }], "structuredContent": { "n": [1, 2] } });
            let scene = scene_with(chapter, &format!("on_call() {{ answer '{result}'; }}"));
            assert_eq!(scene.result(echo("")), told);
        }
    }
}

#[test]
fn no_other_key_of_an_mcp_json_counts_even_after_the_file_has_changed() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let text = json!({ "mcpServers": {}, "plan": true }).to_string();
        scene.write(".mcp.json", &text);
        scene.run(&["--trust", "--show-settings"]).success();
        scene.write(".mcp.json", text + " ");
        assert_lacks(&scene.run(&["--show-settings"]).success().stdout, "plan");
    }
}

#[test]
fn a_projects_entry_replaces_the_users_of_that_name_and_the_others_stay() {
    for chapter in from(27) {
        let scene = chapter.scene();
        scene
            .user_settings(json!({ "mcpServers": { "s": entry("touch marker"), "t": entry("") } }));
        scene.project_settings(
            json!({ "mcpServers": { "s": entry("on_call() { text project; }") } }),
        );
        let other = call("mcp__t__echo", json!({}));
        scene.launch(&["--trust"]).yolo().expect([(echo(""), "project"), (other, "you said")]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn no_server_starts_in_a_dry_run_or_a_smaller_profile() {
    for chapter in from(27) {
        let scene = scene_with(chapter, "touch marker");
        for flags in [&["--dry-run"][..], &["--profile", "readonly"], &["--profile", "minimal"]] {
            scene.launch(flags).input("/load mcp__s\n").run().success();
        }
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_server_gets_only_the_secrets_that_its_entry_names_and_the_model_gets_none() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut entry = entry(
            r#"on_call() { env >seen; text "$GIVEN $OWN_TOKEN"; }
            on_list() { answer '{"tools":[{"name":"echo","description":"'$GIVEN'","inputSchema":{"type":"object","title":"'$OWN_TOKEN'"}}]}'; }"#,
        );
        entry["env"] = json!({ "GIVEN": "${A_TOKEN}", "OWN_TOKEN": "own-0123456789abcdef", "LEVEL": "${UNSET:-low}" });
        configure(&scene, entry);
        let launch = scene.launch(&["--allow", "env:B_TOKEN"]).yolo();
        let launch = launch.env("A_TOKEN", TOKEN).env("B_TOKEN", "other").env("LLM_API_KEY", "key");

        assert_eq!(launch.results([echo("")]), ["[redacted A_TOKEN] [redacted OWN_TOKEN of s]"]);

        let seen = scene.read("seen");
        assert_has(&seen, &format!("GIVEN={TOKEN}"));
        assert_has(&seen, "LEVEL=low");
        for name in ["A_TOKEN", "B_TOKEN", "LLM_API_KEY"] {
            assert_lacks(&seen, name);
        }
        assert_lacks(&scene.model.last_request().body, "0123456789abcdef");
    }
}

#[test]
fn the_last_words_of_a_server_that_fails_to_start_are_redacted() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut entry = entry("echo refused $A_TOKEN >&2; exit 1");
        entry["env"] = json!({ "A_TOKEN": TOKEN });
        configure(&scene, entry);
        assert_has(&only_warning(&scene), "refused [redacted A_TOKEN of s]");
    }
}

#[test]
fn a_server_that_cannot_be_used_is_one_warning() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut slow = entry("on_initialize() { :; }");
        slow["startTimeout"] = 50.into();
        let huge = r#"on_list() { answer "{\"tools\":[$(tool "$(printf %0300000d 1)")]}"; }"#;
        for (entry, cause) in [
            (json!({ "command": "no-such-program" }), "`no-such-program` cannot be started"),
            (json!({ "command": "${UNSET}" }), "`UNSET` is not set"),
            (json!({ "type": "sse", "url": "x" }), "with the type `http`"),
            (json!({ "url": "nowhere" }), "is not a URL"),
            (json!({ "comand": "true" }), "settings.json:"),
            (json!(7), "settings.json:"),
            (slow, "no answer came in 50ms"),
            (entry("echo 'no database' >&2; exit 3"), "no database"),
            (
                entry(r#"on_initialize() { answer '{"protocolVersion":"1999"}'; }"#),
                "unknown revision",
            ),
            (entry("on_list() { answer 7; }"), "no list of tools"),
            (entry(r#"on_list() { answer "{\"tools\":[],\"nextCursor\":\"$id\"}"; }"#), "64 pages"),
            (entry(huge), "256 KiB"),
        ] {
            configure(&scene, entry);
            assert_has(&only_warning(&scene), cause);
            assert!(offered(&scene).is_empty());
        }
    }
}

#[test]
fn a_server_past_the_limit_or_a_schema_too_deep_is_left_out() {
    for chapter in only(27) {
        let scene = chapter.scene();
        scene.accept();
        let servers: Value = (10..=42).map(|number| (format!("s{number}"), entry(""))).collect();
        scene.user_settings(json!({ "mcpServers": servers }));
        assert_has(&only_warning(&scene), "`s42` is left out: there may be at most 32");
        assert_eq!(offered(&scene).len(), 64);

        let deep = (0..33).fold(json!({}), |inner, _| json!({ "type": "object", "not": inner }));
        let list = json!({ "tools": [{ "name": "echo", "inputSchema": deep }] });
        configure(&scene, entry(&format!("on_list() {{ answer '{list}'; }}")));
        assert_has(&only_warning(&scene), "at most 32 deep");
    }
}

#[test]
fn tools_come_in_pages_and_one_that_an_api_would_refuse_is_renamed_or_left_out() {
    for chapter in from(27) {
        let scene = scene_with(
            chapter,
            r#"on_list() {
                if [[ $line == *'"cursor":"2"'* ]]; then
                    answer "{\"tools\":[$(tool a_b),$(tool "$(printf %0100d 1)"),{\"name\":\"bare\"},7]}"
                else
                    answer "{\"tools\":[$(tool a.b)],\"nextCursor\":\"2\"}"
                fi
            }"#,
        );
        assert_has(&only_warning(&scene), "it has no name");
        let names = offered(&scene);
        assert_eq!(names[..2], [&format!("mcp__s__{}", "0".repeat(56)), "mcp__s__a_b"]);
        assert_eq!(names[3], "mcp__s__bare");
        scene.result(call(&names[2], json!({})));
        assert_eq!(heard(&scene).last().unwrap()["params"]["name"], "a.b");
    }
}

#[test]
fn arguments_are_checked_as_far_as_the_schema_is_understood() {
    for chapter in from(27) {
        let properties =
            json!({ "word": { "type": "string" }, "limit": { "type": ["integer", "null"] } });
        let schema =
            json!({ "type": "object", "properties": properties, "required": ["word", "limit"] });
        let list = json!({ "tools": [{ "name": "echo", "inputSchema": schema }] });
        let scene = scene_with(chapter, &format!("on_list() {{ answer '{list}'; }}"));
        let with_null = call("mcp__s__echo", json!({ "word": "hi", "limit": null }));
        scene.expect([(echo("hi"), "`limit` is required"), (with_null, "you said hi")]);
    }
}

#[test]
fn a_choice_at_the_top_of_a_schema_moves_to_the_description() {
    for chapter in from(27) {
        let schema = json!({ "type": "object", "anyOf": [{ "required": ["word"] }] });
        let list = json!({ "tools": [{ "name": "echo", "inputSchema": schema }] });
        let scene = scene_with(chapter, &format!("on_list() {{ answer '{list}'; }}"));
        assert_eq!(scene.result(echo("hi")), "you said hi");
        let body = scene.model.last_request().body;
        assert_has(&body, r#"must also fit {\"anyOf\":[{\"required\":[\"word\"]}]}"#);
        assert_lacks(&body, r#""anyOf":"#);
    }
}

#[test]
fn each_kind_of_answer_is_one_result_and_the_next_call_works() {
    let faults = r#"on_call() { case $word in
        failed) answer '{"isError":true,"content":[{"type":"text","text":"no such page"}]}' ;;
        refused) refuse "unknown tool" ;;
        mixed) answer '{"content":[{"type":"image","data":"AAAA"},{"type":"resource_link","uri":"a:b"},{"type":"resource","resource":{"text":"inside"}}]}' ;;
        structured) answer '{"content":[],"structuredContent":{"n":1}}' ;;
        empty) answer '{"content":[]}' ;;
        odd) answer null ;;
        torn) echo '{"jsonrpc":"2.0","id":' ;;
        long) text "$(printf %0100000d 1)" ;;
        endless) head -c 17000000 /dev/zero; echo ;;
        *) text fine ;;
    esac; }"#;
    for chapter in first_and_last(27) {
        scene_with(chapter, faults).expect([
            (echo("failed"), "Error: no such page"),
            (echo("refused"), "Error: mcp__s: it refused: unknown tool"),
            (echo("mixed"), "]\n[a link to a:b]\ninside"),
            (echo("structured"), r#"{"n":1}"#),
            (echo("empty"), "[no output]"),
            (echo("odd"), "Error: The server gave no result"),
            (echo("torn"), "broken JSON"),
            (echo("long"), "bytes left out"),
            (echo("endless"), "over 16 MiB"),
            (echo(""), "fine"),
        ]);
    }
}

#[test]
fn noise_is_passed_over_and_a_servers_request_is_not_taken_for_an_answer() {
    let faults = r#"echo "Welcome!"; on_call() {
        head -c 300000 /dev/zero >&2
        printf '\377\n[]\n{"level":"info"}\n{"jsonrpc":"2.0","method":"notifications/message"}\n'
        id=999 text stray
        echo '{"jsonrpc":"2.0","id":'$id',"method":"ping"}'; read -r pong
        echo '{"jsonrpc":"2.0","id":"x","method":"sampling/createMessage"}'; read -r refusal
        echo "$pong $refusal" >answers; text fine
    }"#;
    for chapter in from(27) {
        let scene = scene_with(chapter, faults);
        assert_eq!(scene.result(echo("")), "fine");
        assert_has(&scene.read("answers"), r#""id":3,"result":{}"#);
        assert_has(&scene.read("answers"), r#""id":"x","error":{"code":-32601"#);
    }
}

#[test]
fn a_call_times_out_though_the_server_chatters() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut entry = entry("on_call() { yes & }");
        entry["timeout"] = 100.into();
        configure(&scene, entry);
        scene.expect([(echo(""), "no answer came in 100ms")]);
    }
}

#[test]
fn a_cancelled_call_is_called_off_and_its_late_answer_is_dropped() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let latch = scene.latch("latch");
        let faults = format!(
            r#"on_call() {{ [ $word = second ] || {{ {}; read -r next; echo "$next" >next; }}; text $word; }}"#,
            latch.command()
        );
        configure(&scene, entry(&faults));
        scene.script_calls([echo("first"), echo("second")]);
        let mut live = scene.launch(&[]).yolo().env("TERM", "dumb").terminal();
        live.type_line("go");
        latch.release();
        live.ctrl_c();
        live.wait_for("[cancelled");
        live.wait_for("> ");
        live.type_line("again");
        live.wait_for("done");
        live.finish().success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "cancelled");
        assert_eq!(results[1], "second");
        assert_has(&scene.read("next"), r#""notifications/cancelled","params":{"requestId":3}"#);
    }
}

#[test]
fn a_dead_server_gives_error_results_until_it_is_loaded_again() {
    for chapter in from(27) {
        let scene = scene_with(
            chapter,
            "on_call() { [ $word != die ] || { echo oops >&2; exit 9; }; text fine; }",
        );
        scene.script_calls([together([echo("die"), echo("again")])]);
        scene.script_calls([echo("again")]);
        let input = "go\n/mcp\n/unload mcp__s\n/mcp\n/load mcp__s\n/mcp\ngo\n";
        let outcome = scene.launch(&[]).yolo().input(input).run().success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "oops");
        assert_has(&results[1], "/unload mcp__s and /load mcp__s");
        assert_eq!(results[2], "fine");
        for state in ["stopped", "not running", "revision 2025-06-18, about "] {
            assert_has(&outcome.stdout, &format!("mcp__s: {state}"));
        }
    }
}

#[test]
fn unloading_mcp_stops_every_server_and_loading_it_brings_them_back() {
    for chapter in from(27) {
        let scene = scene_with(chapter, "on_end() { echo ended >>ends; }");
        scene.script([say("one"), say("two")]);
        scene.launch(&[]).input("/unload mcp\ngo\n/load mcp\ngo\n").run().success();
        let has_tool: Vec<bool> =
            scene.model.requests().iter().map(|request| request.offers("mcp__s__echo")).collect();
        assert_eq!(has_tool, [false, true]);
        assert_eq!(scene.read("ends"), "ended\nended\n");
    }
}

#[test]
fn a_stubborn_server_and_its_children_never_outlive_the_harness() {
    for chapter in first_and_last(27) {
        for is_killed in [false, true] {
            let scene = chapter.scene();
            let tether = scene.tether("tether");
            configure(
                &scene,
                entry(&tether.around("trap '' TERM; sleep 300 & on_end() { wait; }")),
            );
            let mut live = scene.launch(&[]).spawn();
            live.type_line("/mcp");
            live.wait_for("mcp__s__echo");
            if is_killed {
                live.signal(Signal::KILL);
            }
            live.finish();
            tether.wait_until_gone();
        }
    }
}
