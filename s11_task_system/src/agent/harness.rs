//! What all the agents of one process share.

use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::agent::registry::Registry;
use crate::features::permission::Permissions;
use crate::secrets::Secrets;

pub struct Harness {
    pub(super) client: Client,
    pub(super) config: Config,
    pub(super) registry: Registry,
    pub(super) permissions: Permissions,
    pub(super) secrets: Secrets,
}

impl Harness {
    pub fn new(
        client: Client,
        config: Config,
        registry: Registry,
        permissions: Permissions,
        secrets: Secrets,
    ) -> Harness {
        Harness { client, config, registry, permissions, secrets }
    }
}
