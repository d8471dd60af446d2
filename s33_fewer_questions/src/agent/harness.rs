//! What all the agents of one process share.

use std::sync::Mutex;

use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::agent::registry::Registry;
use crate::plugin::manager::Plugins;

pub struct Harness {
    pub(super) client: Client,
    pub(super) config: Mutex<Config>,
    pub(super) registry: Registry,
    pub(super) plugins: Plugins,
}

impl Harness {
    pub fn new(client: Client, config: Config, registry: Registry, plugins: Plugins) -> Harness {
        Harness { client, config: Mutex::new(config), registry, plugins }
    }
}
