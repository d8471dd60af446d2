//! The system prompt, assembled from named sections that know nothing of each other.

use std::sync::Arc;

use crate::agent::Agent;

/// Gives `None` when it has nothing to say. It must not change from step to
/// step, or every request would miss the provider's cache.
pub type Section = Arc<dyn Fn(&Agent) -> Option<String> + Send + Sync>;

/// The name and text of each section that has something to say.
pub fn parts(agent: &Agent) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    for (name, section) in &agent.harness.registry.sections.entries() {
        if let Some(text) = section(agent) {
            parts.push((name.clone(), text));
        }
    }
    parts
}

pub fn render(agent: &Agent) -> String {
    let texts: Vec<String> = parts(agent).into_iter().map(|(_, text)| text).collect();
    texts.join("\n\n")
}
