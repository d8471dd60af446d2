//! Writes the stepper for a session's log and its children's, as one page that stands alone.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::thread;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::recording::{self, Asker, Recording};
use crate::{Result, course, escape, note, stepper};

/// How many bodies are rebuilt at once, for each processor.
const BODIES_PER_CORE: usize = 2;

pub fn write(root: &Path, log: &Path, page: &Path) -> Result<()> {
    if fs::canonicalize(page).is_ok_and(|page| fs::canonicalize(log).is_ok_and(|log| log == page)) {
        return Err("the page would replace the log; give it another name".into());
    }
    let last = course::chapters(root)?.pop().ok_or("there is no chapter to read the log with")?;
    let program = course::build(root, &[last])?.remove(0);
    let mut viewer = Viewer { program, logs: Vec::new(), recording: Recording::default() };
    viewer.open(log, None)?;
    viewer.show_until(0, u64::MAX)?;

    let title = escape(&log.file_name().unwrap_or_default().to_string_lossy());
    let (style, script) = (stepper::STYLE, stepper::script());
    let stepper = viewer.recording.into_html();
    let html = format!(
        "<!doctype html>\n<html lang=\"en\" class=\"stepper-page\"><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\"><title>{title}</title>\n<style>{style}</style>\n\
         <main><h1>{title}</h1>\n{stepper}</main>\n<script>{script}</script></html>\n"
    );
    save(page, &html).map_err(|error| {
        format!("cannot write {}: {error}; name another page after the log", page.display()).into()
    })
}

/// The page holds all that the log does, and a temporary file is as private as a log.
fn save(page: &Path, html: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(page.parent().unwrap_or(Path::new(".")))?;
    file.write_all(html.as_bytes())?;
    file.persist(page)?;
    Ok(())
}

struct Viewer {
    program: PathBuf,
    logs: Vec<Log>,
    recording: Recording,
}

#[derive(Default)]
struct Log {
    path: PathBuf,
    text: String,
    events: Vec<Value>,
    /// How many of the events, and how many of the requests, have been shown.
    shown: usize,
    requests: usize,
    /// The bodies of the next few requests.
    rebuilt: VecDeque<Output>,
    unanswered_step: Option<usize>,
    children: Vec<usize>,
}

impl Viewer {
    /// Returns the log's number. The chapter decides what is a log, and says what is wrong.
    fn open(&mut self, path: &Path, child: Option<&str>) -> Result<usize> {
        course::output_of(Command::new(&self.program).arg("--replay").arg(path))
            .map_err(|_| format!("{} cannot be shown as a session log", path.display()))?;
        let text = course::read(path)?;
        let events = recording::events_in(&text);
        self.recording.add_log(child);
        self.logs.push(Log { path: path.into(), text, events, ..Log::default() });
        Ok(self.logs.len() - 1)
    }

    /// Shows a log's events up to a time, with those of its children among them.
    fn show_until(&mut self, number: usize, end: u64) -> Result<()> {
        loop {
            let log = &self.logs[number];
            let next = log.events.get(log.shown).map(|event| event["time"].as_u64().unwrap_or(0));
            for child in log.children.clone() {
                self.show_until(child, next.unwrap_or(end).min(end))?;
            }
            if next.is_none_or(|time| time > end) {
                return Ok(());
            }
            self.show_next(number)?;
        }
    }

    fn show_next(&mut self, number: usize) -> Result<()> {
        let log = &mut self.logs[number];
        let event = log.events[log.shown].clone();
        let position = self.recording.add_event(number, event.clone());
        match event["type"].as_str().unwrap_or_default() {
            "request/start" => {
                let rebuilt = log.next_body(&self.program)?;
                let asker = Asker::in_log(number, &log.events[..log.shown]);
                let body = String::from_utf8_lossy(&rebuilt.stdout);
                let step = self.recording.add_request(asker, &body);
                if !rebuilt.stderr.is_empty() {
                    let problem = String::from_utf8_lossy(&rebuilt.stderr);
                    self.recording.annotate(step, "problem", problem.trim().into());
                }
                log.unanswered_step = Some(step);
            }
            "assistant/message" | "compaction/summary" => {
                if let Some(step) = log.unanswered_step.take() {
                    self.recording.annotate(step, "replyEvent", position.into());
                }
            }
            "subagent/start" => self.open_child(number, &event["data"]["log"]),
            _ => {}
        }
        self.logs[number].shown += 1;
        Ok(())
    }

    /// A child that cannot be opened is no reason to hide its parent: a fork copies no children.
    fn open_child(&mut self, parent: usize, file: &Value) {
        // Only the name is taken, so that a log cannot bring in files from other folders.
        let Some(file) = file.as_str().and_then(|file| Path::new(file).file_name()) else { return };
        let log = &self.logs[parent].path;
        let folder = log.with_extension(if log.extension().is_some() { "" } else { "children" });
        let path = folder.join(file);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !path.is_file() {
            return note(&format!("warning: the child's log {path:?} is missing, and is left out"));
        }
        match self.open(&path, Some(&name)) {
            Ok(child) => self.logs[parent].children.push(child),
            Err(error) => note(&format!("warning: {error}, and is left out")),
        }
    }
}

impl Log {
    fn next_body(&mut self, program: &Path) -> Result<Output> {
        if self.rebuilt.is_empty() {
            self.rebuild_more(program)?;
        }
        self.requests += 1;
        Ok(self.rebuilt.pop_front().ok_or("a request was not rebuilt")?)
    }

    /// Each body costs a run of the chapter, so several run at once.
    fn rebuild_more(&mut self, program: &Path) -> Result<()> {
        let mut starts: Vec<usize> = (0..self.events.len()).collect();
        starts.retain(|position| recording::is_request(&self.events[*position]));
        let total = starts.len();
        let batch = thread::available_parallelism()?.get() * BODIES_PER_CORE;
        let last = total.min(self.requests + batch);
        // The chapter reads all of a log, so it gets only as much as these requests need.
        let needed: Vec<&str> =
            recording::lines_in(&self.text).take(starts[last - 1] + 1).collect();
        let copy = NamedTempFile::new()?;
        let path = copy.path();
        fs::write(path, needed.join("\n"))?;
        if io::stderr().is_terminal() {
            let end = if last == total { "\n" } else { "" };
            let _ = write!(io::stderr(), "\rrebuilding request {last} of {total}{end}");
        }
        thread::scope(|scope| {
            let runs: Vec<_> = (self.requests + 1..=last)
                .map(|request| scope.spawn(move || course::replay(program, path, request)))
                .collect();
            for run in runs {
                self.rebuilt.push_back(run.join().map_err(|_| "a request was not rebuilt")??);
            }
            Ok(())
        })
    }
}
