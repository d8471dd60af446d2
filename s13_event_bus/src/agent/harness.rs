//! What all the agents of one process share.

use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::agent::registry::Registry;
use crate::secrets::Secrets;

pub struct Harness {
    pub(super) client: Client,
    pub(super) config: Config,
    pub(super) registry: Registry,
    pub(super) secrets: Secrets,
}

impl Harness {
    pub fn new(client: Client, config: Config, registry: Registry, secrets: Secrets) -> Harness {
        Harness { client, config, registry, secrets }
    }
}
