//! What the rest of the program may ask of an agent. Its fields are private, so
//! every event goes through `record`.

use crate::agent::Agent;
use crate::conversation::{display, trace};
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::{Session, recovery};

impl Agent {
    /// Writes first and shows second. If the write fails, the caller stops: nothing is done unlogged.
    pub fn record(&mut self, event: Event) -> Result<(), Error> {
        self.session.append(event.clone())?;
        trace::event(self.events().len(), &event);
        display::work(&event);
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

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn events(&self) -> &[Event] {
        self.session.events()
    }
}
