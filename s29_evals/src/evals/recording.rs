//! `--replies`: a log stands in for the model. The tools really run, and each request is compared
//! with the one that the log rebuilds. The replies are fixed, so a difference is not the model's.

use std::collections::BTreeMap;
use std::iter;
use std::path::Path;
use std::sync::{Arc, Mutex};

use harness_llm::{Encoding, ErrorKind, Model, Prices, Progress, Provider, Reply, Request};

use crate::evals::difference;
use crate::evals::tape::{Move, Tape};
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::plumbing::sync::lock;
use crate::plumbing::ui;
use crate::session::records::Header;
use crate::session::store;

#[derive(Clone)]
pub struct Recording {
    /// Its model and encoding are the replay's too.
    header: Header,
    playback: Arc<Mutex<Playback>>,
}

struct Playback {
    lead: Tape,
    /// By the names of their logs. With a tape each, it does not matter which child asks first.
    children: BTreeMap<String, Tape>,
    /// The first change to the prompt or the tools. The replies still fit, so the replay goes on.
    header_change: Option<String>,
    /// The first change to the messages. No later reply is an answer to what is now being asked.
    stopped_by: Option<String>,
}

impl Recording {
    /// `root` is today's workspace.
    pub fn read(log: &Path, root: &Path) -> Result<Recording, Error> {
        let moved = Move::to(root, log)?;
        let lead = Tape::read(log, &moved, "")?;
        let mut children = BTreeMap::new();
        for name in lead.child_logs() {
            let tape = Tape::read(
                &store::children_folder(log).join(&name),
                &moved,
                &format!(" of {name}"),
            )?;
            children.insert(name, tape);
        }
        let playback = Playback { lead, children, header_change: None, stopped_by: None };
        Ok(Recording { header: moved.header, playback: Arc::new(Mutex::new(playback)) })
    }

    pub fn client(&self) -> Client {
        Client::new(Box::new(self.clone()))
    }

    /// Fails unless the run made every recorded request, just as it was recorded.
    pub fn verdict(&self) -> Result<(), Error> {
        let playback = lock(&self.playback);
        let mut tapes = iter::once(&playback.lead).chain(playback.children.values());
        let ending = playback.stopped_by.clone().or(tapes.find_map(Tape::unplayed));
        match (&playback.header_change, ending) {
            (None, None) => {
                ui::note("replay: every request is as it was recorded");
                Ok(())
            }
            (None, Some(ending)) => Err(Error::Fatal(ending)),
            (Some(change), None) => {
                Err(Error::Fatal(format!("{change}\nEvery message is as it was recorded.")))
            }
            (Some(change), Some(ending)) => Err(Error::Fatal(format!("{change}\nand {ending}"))),
        }
    }
}

impl Playback {
    fn answer(&mut self, request: &Request) -> Result<Reply, String> {
        let child = self.children.get_mut(request.conversation().unwrap_or_default());
        let then = child.unwrap_or(&mut self.lead).next()?;
        let old = difference::header_parts(&then.header.system, &then.header.tools);
        let new = difference::header_parts(request.system(), request.tools());
        if self.header_change.is_none() {
            self.header_change = difference::first(&then.name, &old, &new);
        }
        let (old, new) = (
            difference::message_parts(&then.messages),
            difference::message_parts(request.messages()),
        );
        if let Some(change) = difference::first(&then.name, &old, &new) {
            return Err(change);
        }
        then.reply.ok_or(format!("the log has no reply to {}, so the replay ends there", then.name))
    }
}

impl Provider for Recording {
    fn model(&self) -> &Model {
        &self.header.model
    }

    fn encoding(&self) -> Encoding {
        self.header.encoding.clone()
    }

    fn prices(&self) -> Option<Prices> {
        Some(Prices { input: 0.0, cached: 0.0, output: 0.0 })
    }

    fn chat(
        &self,
        request: &Request,
        watch: &mut dyn FnMut(Progress),
    ) -> Result<Reply, harness_llm::Error> {
        let mut playback = lock(&self.playback);
        if playback.stopped_by.is_none() {
            match playback.answer(request) {
                Ok(reply) => {
                    watch(Progress::Text(&reply.message.text));
                    return Ok(reply);
                }
                Err(why) => playback.stopped_by = Some(why),
            }
        }
        Err(harness_llm::Error::new(
            ErrorKind::Server,
            "the run has left the recording",
            "its last error says where",
        ))
    }
}
