//! What a mounted tool asks of the shell. Its time limit is too long to wait for from outside.

use std::io::Write;
use std::sync::{Arc, Mutex};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::lead;
use crate::os::process::Exit;
use crate::os::sync::lock;
use crate::plugin::Plugin;
use crate::session::records::Source;
use crate::workspace::script::Script;
use crate::workspace::seams::{Isolation, Shell};

/// A shell in which everything times out.
#[derive(Default)]
struct Recorder(Mutex<Vec<Script>>);

impl Shell for Recorder {
    fn run(&self, script: Script, _: &mut dyn Write) -> Result<Exit, String> {
        lock(&self.0).push(script);
        Ok(Exit::TimedOut)
    }

    fn isolation(&self) -> Isolation {
        Isolation::Unconfined
    }
}

#[test]
fn a_mounted_tool_runs_its_own_text_under_the_conditions_of_bash_with_its_time_limit() {
    let parameters = json!({ "type": "object" });
    let tool = json!({ "name": "go", "description": "Goes.", "parameters": parameters, "command": "true" });
    let model = Scripted::new(vec![
        Line::call("harness_mount", json!({ "name": "kit", "tools": [tool] })),
        Line::call("go", json!({ "timeout_s": 1_000_000 })),
        Line::call("bash", json!({ "command": "true" })).after("timed out"),
        Line::say("Done."),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let mut agent = lead::unattended(&["--yolo"], folder.path(), &model);
    let recorder = Arc::new(Recorder::default());
    let shell: Arc<dyn Shell> = recorder.clone();
    agent.plugins().unload("local-shell").unwrap();
    let plugin = Plugin::new("recorder", move |scope| scope.provide(Arc::clone(&shell)));
    agent.plugins().load(plugin.providing("shell")).unwrap();

    agent.inbox().say(Source::User, "go");
    agent.run_turn().unwrap();

    let [mounted, bash] = &lock(&recorder.0)[..] else { panic!("two scripts should have run") };
    assert_eq!((&mounted.text, mounted.timeout), (&bash.text, bash.timeout));
    assert_eq!((&mounted.folder, &mounted.hidden), (&bash.folder, &bash.hidden));
}
