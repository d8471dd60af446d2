//! Ctrl-C raises a flag. A second one, while the flag is still up, exits at once.

use harness_llm::Cancel;

use crate::os::error::{Error, Status};

pub fn cancel_on_ctrl_c(cancel: &Cancel) -> Result<(), Error> {
    let ctrl_c = signal_hook::consts::SIGINT;
    let fail = |error| Error::Fatal(format!("cannot catch Ctrl-C: {error}"));
    let status = Status::Cancelled as i32;
    signal_hook::flag::register_conditional_shutdown(ctrl_c, status, cancel.flag())
        .map_err(fail)?;
    signal_hook::flag::register(ctrl_c, cancel.flag()).map_err(fail)?;
    Ok(())
}
