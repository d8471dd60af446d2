//! The task list: whole snapshots in the log.

use tests::calls::*;
use tests::*;

fn task(id: &str, status: &str, depends_on: &[&str]) -> Value {
    json!({ "id": id, "title": format!("Do {id}"), "status": status, "depends_on": depends_on })
}

fn task_write(tasks: impl IntoIterator<Item = Value>) -> Reply {
    call("task_write", json!({ "tasks": Vec::from_iter(tasks) }))
}

#[test]
fn each_list_replaces_the_last_and_stays_out_of_the_system_prompt() {
    for chapter in from(11) {
        let scene = chapter.scene();
        let failed = json!({ "id": "d", "title": "Do d", "status": "failed", "note": "no disk", "depends_on": null });
        let list = [
            task("b", "in_progress", &["a"]),
            task("a", "completed", &[]),
            task("c", "pending", &["a", "b"]),
            failed,
        ];
        scene.script_calls([plan("An early idea"), task_write(list)]);

        let outcome = scene.launch(&["--plan"]).input("go\n/tasks\n").run().success();

        let expected = "Task list, 1 of 4 completed:\n[in_progress] b: Do b (after a)\n\
            [completed] a: Do a\n[pending] c: Do c (after a, b)\n[failed] d: Do d - no disk";
        assert_eq!(scene.model.last_request().last_result(), expected);
        assert_has(&outcome.stdout, expected);
        assert_eq!(scene.log().data("task/write")[1]["tasks"].as_array().unwrap().len(), 4);
        assert_each_extends_the_last(&scene.model.requests());
    }
}

#[test]
fn a_refused_list_says_why_and_changes_nothing() {
    for chapter in from(11) {
        let scene = chapter.scene();
        let pending = |id, depends_on| task(id, "pending", depends_on);
        let ring = [pending("a", &["c"]), pending("b", &["a"]), pending("c", &["b"])];
        let early = [task("a", "failed", &[]), task("b", "completed", &["a"])];
        let many = (0..201).map(|id| task(&id.to_string(), "pending", &[]));

        scene.expect([
            (plan("The sound plan"), "The sound plan"),
            (task_write([pending("a", &[]), pending("a", &[])]), "`a` is a duplicate"),
            (task_write([pending("a", &["z"])]), "`z`, which is missing"),
            (task_write([pending("z", &["z"])]), "`z` run in a cycle"),
            (task_write(ring), "cycle"),
            (task_write(early), "`b` cannot be completed before `a`"),
            (task_write([pending(" ", &[])]), "empty id"),
            (task_write([task("a", "done", &[])]), "`tasks[0].status` must be one of"),
            (task_write([json!({ "id": "a", "status": "pending" })]), "title` is required"),
            (task_write([Value::Null]), "must be of type object"),
            (task_write(many), "over 200 tasks"),
        ]);

        assert_eq!(scene.log().data("task/write").len(), 1);
        let shown = scene.launch(&["--continue"]).input("/tasks\n").run().success().stdout;
        assert_has(&shown, "[pending] 1: The sound plan");
    }
}

#[test]
fn the_latest_list_comes_back_once_after_each_compaction_even_across_a_restart() {
    for chapter in from(11) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("Busy.").forever()]);
        scene.script_calls([plan("An early idea"), plan("The real plan")]);
        scene.launch(&[]).input("go\n/compact\n").run().success();
        scene.script_calls([read("a"), overflow(), read("b")]);

        scene.run(&["--continue", "go on"]).success();

        let sent = scene.model.requests_for("");
        for request in &sent[3..] {
            assert_eq!(request.body.matches("The real plan").count(), 1, "{}", request.body);
            assert_lacks(&request.body, "An early idea");
        }
        for after_compaction in [&sent[3], &sent[5]] {
            assert_has(after_compaction.user_texts().last().unwrap(), "The real plan");
        }
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn an_emptied_list_does_not_come_back() {
    for chapter in from(11) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("Busy.")]);

        scene.results([plan("An early idea"), task_write([]), overflow()]);

        assert_eq!(scene.model.requests()[2].last_result(), "The task list is empty.");
        assert_eq!(scene.model.last_request().user_paragraphs()[1..], ["Busy.", "go"]);
    }
}
