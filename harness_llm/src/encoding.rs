//! How requests for a model are written.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The efforts that the vendors' libraries name. No one model takes them all.
pub(crate) const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// It is stored with the [`Model`](crate::Model), so a request can be rebuilt after this crate has
/// changed how it writes one. The default has no fields in JSON, and is the first encoding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    #[serde(rename = "encoding", default, skip_serializing_if = "is_first")]
    revision: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    effort: Option<String>,
    /// An object that is merged into each body.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    body: Value,
}

fn is_first(revision: &u32) -> bool {
    *revision == 0
}

impl Encoding {
    pub(crate) fn latest(effort: Option<String>, body: Value) -> Encoding {
        Encoding { revision: 2, effort, body }
    }

    /// How hard the model is asked to think. `None` leaves that to the server.
    pub fn effort(&self) -> Option<&str> {
        self.effort.as_deref()
    }

    /// Asking is an error with a model that does not reason, and OpenAI sends it unasked.
    /// Other servers may wait to be asked, and an effort shows that it is safe to.
    pub(crate) fn asks_for_encrypted_reasoning(&self) -> bool {
        self.revision == 0 || self.effort().is_some_and(|effort| effort != "none")
    }

    /// Whether reasoning that names a call goes on naming it, however long the call's id.
    pub(crate) fn ties_calls_to_reasoning(&self) -> bool {
        self.revision >= 1
    }

    /// Whether a body has what Claude, Kimi and OpenRouter each need by default.
    pub(crate) fn suits_the_vendor(&self) -> bool {
        self.revision >= 2
    }

    /// A body's fields, with the person's own over them.
    pub(crate) fn merged(&self, mut fields: Value) -> Value {
        merge(&mut fields, &self.body);
        fields
    }
}

/// An object is merged field by field, `null` removes a field, and any other value replaces it.
fn merge(target: &mut Value, patch: &Value) {
    let (Some(fields), Some(changes)) = (target.as_object_mut(), patch.as_object()) else { return };
    for (name, change) in changes {
        match fields.get_mut(name) {
            _ if change.is_null() => drop(fields.shift_remove(name)),
            Some(field) if field.is_object() && change.is_object() => merge(field, change),
            _ => drop(fields.insert(name.clone(), change.clone())),
        }
    }
}
