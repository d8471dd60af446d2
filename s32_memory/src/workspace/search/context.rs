//! Shows each line that matched, with its neighbours if they are wanted, and no line twice.

use std::collections::BTreeMap;

use crate::os::text;
use crate::workspace::Workspace;
use crate::workspace::search::grep::{self, Hit};

/// More than a result can hold, so no file is read for lines that nobody will see.
const MAX_HITS_WITH_CONTEXT: usize = 200;

impl Workspace {
    /// As in `grep`, `name:3:` starts a match and `name-4-` a neighbour.
    pub fn show_hits(&self, hits: &[Hit], context: usize) -> Vec<String> {
        let mut shown = Vec::new();
        for hits in hits.chunk_by(|one, next| one.path == next.path) {
            let name = self.relative(&hits[0].path).display().to_string();
            let mut lines = BTreeMap::new();
            if context > 0 && shown.len() <= MAX_HITS_WITH_CONTEXT {
                lines = self.neighbours(&name, hits, context);
            }
            lines.extend(hits.iter().map(|hit| (hit.line, format!("{name}:{hit}"))));
            shown.extend(lines.into_values());
        }
        shown
    }

    fn neighbours(&self, name: &str, hits: &[Hit], context: usize) -> BTreeMap<usize, String> {
        let bytes = self.read(name).ok().flatten().unwrap_or_default();
        let file = String::from_utf8_lossy(&bytes);
        let all: Vec<&str> = file.trim_start_matches('\u{feff}').lines().collect();
        let mut lines = BTreeMap::new();
        for hit in hits.iter().take(MAX_HITS_WITH_CONTEXT) {
            for number in
                hit.line.saturating_sub(context).max(1)..=all.len().min(hit.line + context)
            {
                let line = self.secrets.redact(all[number - 1].into());
                let line = text::clip(&line, grep::MAX_EXCERPT_BYTES);
                lines.insert(number, format!("{name}-{number}- {line}"));
            }
        }
        lines
    }
}
