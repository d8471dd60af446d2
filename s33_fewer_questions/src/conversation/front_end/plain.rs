//! Lines in and lines out. It works on a pipe, in a file and on any terminal.

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::conversation::display;
use crate::conversation::front_end::{FrontEnd, Steer};
use crate::conversation::input::Input;
use crate::conversation::keyboard::Keyboard;
use crate::os::error::{Error, Status};
use crate::os::signals;

#[derive(Default)]
pub struct Plain {
    keyboard: Keyboard,
}

impl FrontEnd for Plain {
    fn show(&self, agent: &Agent, activity: &Activity) {
        match activity {
            Activity::Logged(event) => display::live(agent, event),
            Activity::Streamed(text) => display::streamed(agent, text),
            // A line that has been printed cannot be taken back.
            Activity::Reasoned(_) | Activity::Calling(_) | Activity::Printed(_) => {}
        }
    }

    fn listen(&self, agent: &Agent, steer: Steer) -> Result<(), Error> {
        signals::cancel_on_ctrl_c(agent.cancel())?;
        self.keyboard.listen(steer);
        Ok(())
    }

    fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input> {
        self.keyboard.read(cancel, has_work)
    }

    fn ask(&self, question: &str, cancel: &Cancel) -> Option<String> {
        self.keyboard.ask(question, cancel)
    }

    fn finish(&self, _: &Agent, _: Result<Status, &Error>) {}
}
