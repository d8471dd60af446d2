//! Lets another program watch a demo, which is how the book gets the data for its stepper.

use std::env;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

use serde_json::json;

use crate::{Assistant, Request};

/// If `DEMO_OBSERVER` names a Unix socket, sends it the exchange as one line of JSON. Then waits
/// until it hangs up, so that it can look at the demo's files as they were at this request.
pub fn tell(request: &Request, reply: &Assistant) -> io::Result<()> {
    let Some(socket) = env::var_os("DEMO_OBSERVER") else { return Ok(()) };
    let mut observer = UnixStream::connect(socket)?;
    let line = format!("{}\n", json!({ "body": request.body(), "reply": reply }));
    observer.write_all(line.as_bytes())?;
    observer.read_to_end(&mut Vec::new())?;
    Ok(())
}
