//! Records a chapter's demo by running it.
//!
//! The scripted model reports each request on a socket, and waits (see `observer.rs` in
//! `harness_llm`). Meanwhile we read what the demo has printed, and the logs in its folder.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use serde_json::{Deserializer, Value};

use crate::recording::{self, Asker, Recording};
use crate::{Result, course};

pub fn record(program: &Path) -> Result<Recording> {
    let scratch = tempfile::tempdir()?;
    let [socket, output, folder] =
        ["socket", "output", "tmp"].map(|name| scratch.path().join(name));
    fs::create_dir(&folder)?;
    let listener = UnixListener::bind(&socket)?;
    let screen = File::create(&output)?;
    let mut demo = Command::new(program)
        .arg("--demo")
        .env("DEMO_OBSERVER", &socket)
        .env("TMPDIR", &folder)
        .stdin(Stdio::null())
        .stdout(screen.try_clone()?)
        .stderr(screen)
        .spawn()?;
    let ending = thread::spawn(move || {
        let status = demo.wait();
        // A caller that says nothing ends the loop below.
        UnixStream::connect(socket).and(status)
    });

    let mut watch = Watch { program, folder, logs: Vec::new(), recording: Recording::default() };
    loop {
        let (caller, _) = listener.accept()?;
        let mut line = String::new();
        BufReader::new(&caller).read_line(&mut line)?;
        watch.recording.lines = course::read(&output)?.lines().map(String::from).collect();
        watch.read_logs()?;
        if line.is_empty() {
            break;
        }
        watch.add_exchange(&serde_json::from_str(&line)?)?;
    }
    watch.show_news(None);

    let printed = course::read(&output)?;
    if !ending.join().map_err(|_| "lost track of a demo")??.success() {
        return Err(format!("{} --demo failed:\n{printed}", program.display()).into());
    }
    Ok(if watch.recording.has_requests() { watch.recording } else { from_printed(&printed) })
}

struct Watch<'a> {
    program: &'a Path,
    folder: PathBuf,
    logs: Vec<Log>,
    recording: Recording,
}

struct Log {
    path: PathBuf,
    /// Kept open, so that its last events can be read after the demo has removed its folder.
    file: File,
    events: Vec<Value>,
    shown: Vec<Value>,
}

impl Watch<'_> {
    fn read_logs(&mut self) -> Result<()> {
        for path in course::files_below(&self.folder) {
            let is_known = self.logs.iter().any(|log| log.path == path);
            if is_known || path.extension().is_none_or(|extension| extension != "jsonl") {
                continue;
            }
            if course::read(&path).is_ok_and(|text| text.contains("\"session/start\"")) {
                self.recording.add_log(child_name(&path));
                let file = File::open(&path)?;
                self.logs.push(Log { path, file, events: Vec::new(), shown: Vec::new() });
            }
        }
        for log in &mut self.logs {
            let mut bytes = Vec::new();
            log.file.rewind()?;
            log.file.read_to_end(&mut bytes)?;
            log.events = recording::events_in(&String::from_utf8_lossy(&bytes));
        }
        Ok(())
    }

    fn add_exchange(&mut self, exchange: &Value) -> Result<()> {
        let body = exchange["body"].as_str().ok_or("a demo reported a request without a body")?;
        let asker = self.find_asker(body)?;
        self.show_news(asker.as_ref().and_then(|asker| asker.log));
        let step = self.recording.add_request(asker.unwrap_or_default(), body);
        self.recording.annotate(step, "reply", exchange["reply"].clone());
        Ok(())
    }

    /// Finds the log whose latest request rebuilds to `body`; of several, the one that asked last.
    fn find_asker(&self, body: &str) -> Result<Option<Asker>> {
        let mut found = Vec::new();
        for (number, log) in self.logs.iter().enumerate() {
            let Some(last) = log.events.iter().rposition(recording::is_request) else { continue };
            let count = log.events.iter().filter(|event| recording::is_request(event)).count();
            if log.events[last]["data"]["bytes"] == body.len()
                && course::replay(self.program, &log.path, count)?.stdout == body.as_bytes()
            {
                let asker = Asker::in_log(number, &log.events[..last]);
                found.push((log.events[last]["time"].as_u64(), asker));
            }
        }
        Ok(found.into_iter().max_by_key(|(time, _)| *time).map(|(_, asker)| asker))
    }

    /// Adds the events not yet shown. The asking log's come last, so that they end in its request.
    fn show_news(&mut self, asking: Option<usize>) {
        let others = (0..self.logs.len()).rev().filter(|number| Some(*number) != asking);
        for number in others.chain(asking) {
            let log = &mut self.logs[number];
            // Agents that run at once may all be waiting. Each one's events go with its own request.
            let waits = log.events.last().is_some_and(recording::is_request);
            if waits && asking.is_some_and(|asker| asker != number) {
                continue;
            }
            let same = log.events.iter().zip(&log.shown).take_while(|(a, b)| a == b).count();
            if same < log.shown.len() {
                self.recording.add_cut(number, same);
            }
            for event in &log.events[same..] {
                self.recording.add_event(number, event.clone());
            }
            log.shown = log.events.clone();
        }
    }
}

/// A child's log is named for it, in a folder that is named for its parent's log.
fn child_name(log: &Path) -> Option<&str> {
    let has_parent = log.parent()?.with_extension("jsonl").exists();
    if has_parent { log.file_stem()?.to_str() } else { None }
}

/// For a demo with no scripted provider that prints its Chat Completions bodies, as s00's does.
fn from_printed(printed: &str) -> Recording {
    let mut recording = Recording::default();
    let (mut rest, mut latest) = (printed, None);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let start = line.find('{').unwrap_or(0);
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(|value| value.ok()).unwrap_or_default();
        let end = start + values.byte_offset();
        if value["messages"].is_array() {
            // It was indented for reading, and sent without the spaces.
            latest = Some(recording.add_request(Asker::default(), &value.to_string()));
        } else if let Some(step) = latest.filter(|_| value["choices"].is_array()) {
            recording.annotate(step, "reply", value["choices"][0]["message"].clone());
        } else {
            recording.lines.push(line.trim_end().into());
            rest = &rest[line.len()..];
            continue;
        }
        rest = rest[end..].strip_prefix('\n').unwrap_or(&rest[end..]);
    }
    recording
}

#[cfg(test)]
mod tests {
    #[test]
    fn bodies_are_found_in_what_a_demo_prints() {
        let printed = "> hi {\nsent: {\n \"messages\": []\n}\n\
                       {\"choices\":[{\"message\":{\"content\":\"yes\"}}]}\nyes\n";
        let html = super::from_printed(printed).into_html();
        assert!(html.contains(r#""lines":["> hi {","yes"]"#), "{html}");
        assert!(html.contains(r#""reply":{"content":"yes"}"#), "{html}");
        assert!(html.contains(r#""pieces":["{\"messages\":[","]}"]"#), "{html}");
    }
}
