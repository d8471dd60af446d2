//! Servers and entries that were written for other agents.

use tests::mcp::{configure, entry, offered};
use tests::*;

fn with(mut entry: Value, more: Value) -> Value {
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

fn offering(tools: Value) -> Value {
    entry(&format!("on_list() {{ answer '{}'; }}", json!({ "tools": tools })))
}

fn start(scene: &Scene) -> Outcome {
    scene.script([say("Hello.").forever()]);
    scene.run(&["--trust", "go"]).success()
}

#[test]
fn any_name_of_a_server_or_a_tool_gets_a_legal_one_of_its_own() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let long = "x".repeat(70);
        let tools = ["查询", "取消", "a.b", "a_b", &long, &format!("{long}y")];
        let server = offering(tools.map(|name| json!({ "name": name })).into());
        let servers = ["acme.docs", "My Tools", "地图", "a__b", "a_b", &long];
        let servers: Value = servers.into_iter().map(|name| (name, server.clone())).collect();
        scene.user_settings(json!({ "mcpServers": servers }));
        start(&scene);

        let names = offered(&scene);
        assert_eq!(names.len(), 36, "{names:?}");
        assert!(names.contains(&"mcp__acme_docs__a_b".into()), "{names:?}");
        for name in &names {
            assert!(
                name.len() <= 64
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            );
        }
        let body = scene.model.last_request().json();
        let is_cancel =
            |tool: &&Value| tool["function"]["description"].as_str().unwrap().starts_with("取消");
        let cancel = body["tools"].as_array().unwrap().iter().find(is_cancel).unwrap();

        let again = chapter.scene();
        again.user_settings(json!({ "mcpServers": servers }));
        again
            .launch(&[])
            .yolo()
            .results([call(cancel["function"]["name"].as_str().unwrap(), json!({}))]);
        assert_has(&again.read("heard.jsonl"), r#""name":"取消""#);
    }
}

#[test]
fn a_key_is_obeyed_ignored_if_harmless_and_otherwise_costs_the_server() {
    for chapter in from(27) {
        for (more, tools, warning) in [
            (
                json!({ "description": "d", "autoApprove": ["echo"], "icon": 1, "env": { "PORT": 80 } }),
                2,
                "",
            ),
            (json!({ "disabled": false, "enabled": true, "cwd": "./" }), 2, ""),
            (json!({ "disabled": true }), 0, ""),
            (json!({ "isActive": false }), 0, ""),
            (json!({ "disabledTools": ["echo"] }), 1, ""),
            (json!({ "includeTools": ["ech*"] }), 1, ""),
            (json!({ "sandboxEnabled": true }), 0, "cannot obey `sandboxEnabled`"),
            (json!({ "cwd": "absent" }), 0, "is not a folder"),
        ] {
            let scene = chapter.scene();
            configure(&scene, with(entry(""), more.clone()));
            let outcome = start(&scene);
            assert_eq!(offered(&scene).len(), tools, "{more}");
            assert_eq!(outcome.stderr.contains("warning"), !warning.is_empty(), "{outcome}");
            assert_has(&outcome.stderr, warning);
        }
    }
}

#[test]
fn a_server_starts_in_its_cwd_with_a_variable_that_is_written_with_env() {
    for chapter in from(27) {
        let scene = chapter.scene();
        scene.write("inner/f", "");
        let more = json!({ "cwd": "${workspaceFolder}/inner", "env": { "SHOW": "${env:COLOUR}" } });
        configure(&scene, with(entry("on_call() { text \"$SHOW in $(basename $PWD)\"; }"), more));
        scene.launch(&[]).yolo().env("COLOUR", "teal").expect([(mcp::echo(""), "teal in inner")]);
    }
}

#[test]
fn a_loose_schema_is_completed_without_forbidding_anything() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let fields = json!({ "list": { "type": "array" }, "size": { "enum": [1, 2] }, "any": {} });
        configure(
            &scene,
            offering(json!([{ "name": "t", "inputSchema": { "properties": fields } }])),
        );
        let arguments = json!({ "list": [1, "a"], "size": 2, "any": { "a": 1 } });
        scene.launch(&[]).yolo().expect([(call("mcp__s__t", arguments), "you said")]);

        let body = scene.model.last_request().json();
        let tool = body["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["function"]["name"] == "mcp__s__t");
        let fields = &tool.unwrap()["function"]["parameters"]["properties"];
        assert!(fields["list"]["items"].is_object() && fields["any"]["anyOf"].is_array());
        assert_eq!(fields["size"]["type"], "number");
    }
}

#[test]
fn paging_ends_when_it_brings_nothing_new() {
    for chapter in from(27) {
        for cursor in ["", "same", "$id"] {
            let scene = chapter.scene();
            let list = format!(
                r#"on_list() {{ answer "{{\"tools\":[$(tool echo)],\"nextCursor\":\"{cursor}\"}}"; }}"#
            );
            configure(&scene, entry(&list));
            assert_lacks(&start(&scene).stderr, "warning");
            assert_eq!(offered(&scene), ["mcp__s__echo"]);
        }
    }
}

#[test]
fn servers_start_together() {
    for chapter in from(27) {
        let scene = chapter.scene();
        // Each end of a named pipe waits for the other.
        scene.shell("mkfifo ../meeting");
        let servers = json!({ "a": entry("echo >../meeting"), "b": entry("read -r <../meeting") });
        scene.user_settings(json!({ "mcpServers": servers }));
        start(&scene);
        assert_eq!(offered(&scene).len(), 4);
    }
}

#[test]
fn a_near_miss_of_the_file_or_its_key_is_read_or_named() {
    for chapter in from(27) {
        let servers = json!({ "s": entry("") });
        for key in ["servers", "mcp_servers", "mcpservers"] {
            let scene = chapter.scene();
            scene.write(".mcp.json", json!({ key: servers }).to_string());
            start(&scene);
            assert_eq!(offered(&scene).len(), 2);
        }
        let scene = chapter.scene();
        scene.write(".vscode/mcp.json", "{}");
        assert_has(&start(&scene).stderr, ".vscode/mcp.json is not read");
        scene.write(".mcp.json", servers.to_string());
        assert_has(&scene.run(&["go"]).stderr, "must have `mcpServers`");
    }
}
