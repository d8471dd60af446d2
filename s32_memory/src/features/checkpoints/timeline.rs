//! Tells who changed a file, by holding the time of the change against the times at which the agent was at work.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::session::event::Event;

/// The clock that stamps files can be this far behind ours.
const CLOCK_LAG: Duration = Duration::from_millis(10);
/// The same, on a file system that keeps only whole seconds.
const COARSE_LAG: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Author {
    Person,
    Unknown,
    Agent,
}

pub struct Timeline {
    /// When the turn's first snapshot began.
    start: SystemTime,
    spans: Vec<Span>,
    /// When each running job began.
    jobs: BTreeMap<u64, SystemTime>,
    last_event: SystemTime,
}

struct Span {
    from: SystemTime,
    to: SystemTime,
    /// The only file that it could change. A command can change any.
    file: Option<PathBuf>,
    author: Author,
}

impl Timeline {
    pub fn new() -> Timeline {
        let now = SystemTime::now();
        Timeline { start: now, spans: Vec::new(), jobs: BTreeMap::new(), last_event: now }
    }

    pub fn restart(&mut self) {
        self.start = SystemTime::now();
        self.spans.clear();
    }

    pub fn add_call(&mut self, from: SystemTime, file: Option<PathBuf>) {
        self.spans.push(Span { from, to: SystemTime::now(), file, author: Author::Agent });
    }

    /// Takes in the commands that run outside any call.
    pub fn note(&mut self, event: &Event) {
        let now = SystemTime::now();
        match event {
            Event::GoalCheck(_) | Event::HookRun(_) => self.add_call(self.last_event, None),
            Event::JobStart { id, .. } => _ = self.jobs.insert(*id, now),
            Event::JobEnd { id, .. } => {
                let from = self.jobs.remove(id).unwrap_or(now);
                // One that outlasts a turn, such as a server, runs while the person works too.
                let author = if from >= self.start { Author::Agent } else { Author::Unknown };
                self.spans.push(Span { from, to: now, file: None, author });
            }
            _ => {}
        }
        self.last_event = now;
    }

    pub fn has_commands(&self) -> bool {
        !self.jobs.is_empty() || self.spans.iter().any(|span| span.file.is_none())
    }

    /// Who last changed `path`. If it is gone, or its folder was renamed, a folder above has the time.
    pub fn author(&self, root: &Path, path: &Path) -> Author {
        let fresh = |path: &Path| {
            let file = root.join(path).symlink_metadata().ok();
            file.filter(|file| !self.is_older(Some(change_time(file))))
        };
        let nearest = path.ancestors().find_map(fresh);
        let author = nearest.map_or(Author::Person, |file| self.author_at(&file, path));
        // Only the last change has left its time, and the agent may have made one before it.
        let was_written = self.spans.iter().any(|span| span.file.as_deref() == Some(path));
        let has_own_time = fresh(path).is_some_and(|file| !file.is_dir());
        if was_written || (!has_own_time && self.has_commands()) {
            return author.max(Author::Unknown);
        }
        author
    }

    pub fn author_at(&self, file: &Metadata, path: &Path) -> Author {
        let time = change_time(file);
        let latest = time + if file.ctime_nsec() == 0 { COARSE_LAG } else { CLOCK_LAG };
        let spans = self.spans.iter().filter(|span| span.from <= latest && time <= span.to);
        let spans = spans.filter(|span| span.file.as_deref().is_none_or(|only| only == path));
        let in_a_job = self.jobs.values().any(|from| *from <= latest && self.start <= latest);
        let otherwise = if in_a_job { Author::Unknown } else { Author::Person };
        spans.map(|span| span.author).max().unwrap_or(otherwise)
    }

    /// Whether `time` is before the turn's first change.
    pub fn is_older(&self, time: Option<SystemTime>) -> bool {
        time.is_some_and(|time| time < self.start)
    }
}

/// Unlike the time of modification, no program can set this.
pub fn change_time(file: &Metadata) -> SystemTime {
    UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}
