//! What a mounted tool asks of the shell. Its time limit is too long to wait for from outside.

use std::io::Write;
use std::sync::{Arc, Mutex};

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::cli::Options;
use crate::harness;
use crate::plugin::Plugin;
use crate::process::Exit;
use crate::seams::Shell;
use crate::shell::Script;
use crate::sync::lock;

/// A shell in which everything times out.
#[derive(Default)]
struct Recorder(Mutex<Vec<Script>>);

impl Shell for Recorder {
    fn run(&self, script: Script, _: &mut dyn Write) -> Result<Exit, String> {
        lock(&self.0).push(script);
        Ok(Exit::TimedOut)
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
    let options = Options::parse(vec!["--yolo".into()]).unwrap();
    let options = Options { cwd: folder.path().into(), ..options };
    let mut agent = harness::start(options, Box::new(model), Box::new(|_, _| None)).unwrap();
    let recorder = Arc::new(Recorder::default());
    let shell: Arc<dyn Shell> = recorder.clone();
    ["display", "local-shell"].iter().for_each(|name| agent.harness.unload(name).unwrap());
    let plugin = Plugin::new("recorder", move |scope| scope.provide(Arc::clone(&shell)));
    agent.harness.load(plugin.providing("shell")).unwrap();

    agent.inbox.say("user", "go");
    agent.run_turn().unwrap();

    let [mounted, bash] = &lock(&recorder.0)[..] else { panic!("two scripts should have run") };
    assert_eq!((&mounted.text, mounted.timeout), (&bash.text, bash.timeout));
    assert_eq!((&mounted.folder, &mounted.hidden), (&bash.folder, &bash.hidden));
}
