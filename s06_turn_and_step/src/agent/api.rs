//! What the rest of the program may ask of an agent. Its fields are private, so
//! every event goes through `record`.

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::conversation::{display, trace};
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::{Session, recovery};

impl Agent {
    /// Writes first and shows second. If the write fails, the caller stops: nothing is done unlogged.
    pub fn record(&mut self, event: Event) -> Result<(), Error> {
        self.session.append(event.clone())?;
        trace::event(self.events().len(), &event);
        display::live(self, &event);
        Ok(())
    }

    /// Takes up the session where its log ends.
    pub fn open(&mut self) -> Result<(), Error> {
        self.workspace.remember_files(self.session.events());
        for repair in recovery::repairs(self.events()) {
            self.record(repair)?;
        }
        Ok(())
    }

    /// Logs what is still in the inbox, so that a resumed session has it.
    pub fn close(&mut self) -> Result<(), Error> {
        self.claim_inbox()?;
        self.session.sync()
    }

    /// Moves all that waits in the inbox to the log.
    pub fn claim_inbox(&mut self) -> Result<(), Error> {
        for event in self.inbox.claim() {
            self.record(event)?;
        }
        Ok(())
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn events(&self) -> &[Event] {
        self.session.events()
    }

    pub fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    pub fn cancel(&self) -> &Cancel {
        self.workspace.cancel()
    }
}
