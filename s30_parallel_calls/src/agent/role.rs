//! What sets a child agent apart from the lead.

pub struct Role {
    pub name: String,
    /// Its section of the system prompt.
    pub prompt: String,
    /// The names of the only tools that it may use.
    pub tools: Vec<&'static str>,
}
