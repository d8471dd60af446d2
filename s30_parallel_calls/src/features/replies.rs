//! `--replies`: a log stands in for the model. The tools really run, and each request is compared
//! with the recorded one. The replies are fixed, so a difference is never the model's doing.

pub mod comparison;
pub mod request_diff;
pub mod tape;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use harness_llm::{ErrorKind, Model, Progress, Provider, Reply, Request};

use crate::conversation::tell;
use crate::features::prompt;
use crate::features::replies::comparison::Move;
use crate::features::replies::tape::Tape;
use crate::flags::Flag;
use crate::os::error::{Error, Status};
use crate::os::sync::lock;
use crate::os::walk;
use crate::plugin::feature::Feature;
use crate::session::records::Header;
use crate::session::store;

pub const FEATURE: Feature = Feature::new().with_flags(FLAGS);

const FLAGS: &[Flag] = &[Flag::new(
    "--replies FILE",
    "take the model's replies from this log, and name the\nfirst request that differs from it",
)
.not_with(&[
    "--demo",
    "--resume",
    "--continue",
    "--replay",
    "--show-prompt",
    "--context-report",
    "--fork",
    "--model",
    "--show-settings",
    "--sessions",
])];

#[derive(Clone)]
pub struct Recording {
    header: Header,
    playback: Arc<Mutex<Playback>>,
}

struct Playback {
    lead: Tape,
    /// By the names of their logs. With a tape each, it does not matter which child asks first.
    children: BTreeMap<String, Tape>,
    /// From the recorded workspace to today's, so that no call reaches back into the old one.
    moved: Option<Move>,
    /// The first change to the prompt or the tools. The replies still fit, so the replay goes on.
    reworded: Option<String>,
    /// The first change to the messages. No later reply answers what is now being asked.
    stopped: Option<String>,
}

impl Recording {
    pub fn read(log: &Path) -> Result<Recording, Error> {
        let lead = Tape::read(log)?;
        let first =
            lead.upcoming().ok_or(Error::Usage(format!("{} holds no request", log.display())))?;
        let mut children = BTreeMap::new();
        for path in walk::entries(&store::children_folder(log)) {
            if path.extension().is_some_and(|extension| extension == "jsonl") {
                children.insert(
                    path.file_name().unwrap_or_default().display().to_string(),
                    Tape::read(&path)?,
                );
            }
        }
        let playback = Playback { lead, children, moved: None, reworded: None, stopped: None };
        Ok(Recording { header: first.header, playback: Arc::new(Mutex::new(playback)) })
    }

    /// The run's `outcome` stands only if it made every recorded request, just as it was recorded.
    pub fn verdict(&self, outcome: Result<Status, Error>) -> Result<Status, Error> {
        let playback = lock(&self.playback);
        let played = playback.lead.played;
        let mut findings: Vec<String> = playback.reworded.iter().cloned().collect();
        if let Some(why) = &playback.stopped {
            findings.push(why.clone());
        } else if matches!(outcome, Err(_) | Ok(Status::Cancelled)) {
            return outcome;
        } else if playback.lead.upcoming().is_some() {
            findings.push(format!("request {} was recorded, but never made", played + 1));
        } else {
            tell::note(&format!("replayed to request {played}, the last, and no message differs"));
        }
        if findings.is_empty() { outcome } else { Err(Error::Fatal(findings.join("\n"))) }
    }
}

impl Playback {
    fn answer(&mut self, now: &Request) -> Result<Reply, String> {
        let log = now.conversation().unwrap_or_default();
        let (tape, owner) = match self.children.get_mut(log) {
            Some(tape) => (tape, format!(" of {log}")),
            None => (&mut self.lead, String::new()),
        };
        let name = format!("request {}{owner}", tape.played + 1);
        let recorded = tape.upcoming().ok_or(format!("{name} was made, but never recorded"))?;
        tape.played += 1;
        let then = recorded.header.request(&recorded.messages);
        let (from, to) = (prompt::workspace_in(then.system()), prompt::workspace_in(now.system()));
        let moved = self.moved.get_or_insert(Move::between(from, to));

        if let Some(change) = request_diff::in_header(&then, now, moved) {
            self.reworded.get_or_insert(format!("{name} {change}"));
        }
        if let Some(change) = request_diff::in_messages(&then, now, moved) {
            return Err(format!("{name} {change}"));
        }
        let mut reply = recorded.reply.ok_or(format!("the log has no reply to {name}"))?;
        reply.message.text = moved.apply(&reply.message.text);
        for call in &mut reply.message.calls {
            call.arguments = moved.apply(&call.arguments);
        }
        Ok(reply)
    }
}

impl Provider for Recording {
    fn model(&self) -> &Model {
        &self.header.model
    }

    fn chat(
        &self,
        request: &Request,
        watch: &mut dyn FnMut(Progress),
    ) -> Result<Reply, harness_llm::Error> {
        let mut playback = lock(&self.playback);
        if playback.stopped.is_none() {
            match playback.answer(request) {
                Ok(reply) => {
                    watch(Progress::Text(&reply.message.text));
                    return Ok(reply);
                }
                Err(why) => playback.stopped = Some(why),
            }
        }
        let cause = "this run has left its recording";
        Err(harness_llm::Error::new(ErrorKind::Settings, cause, "end it to see where"))
    }
}
