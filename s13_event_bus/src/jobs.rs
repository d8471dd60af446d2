//! The tools that start, read and stop background jobs.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};

use crate::agent::Agent;
use crate::bus::Bus;
use crate::error::Error;
use crate::event::Event;
use crate::job::{self, Job};
use crate::output::ToolResult;
use crate::registry::Registry;
use crate::schema::{Arguments, Schema};
use crate::sync::lock;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::{builtin, ui};

const MAX_RUNNING: usize = 8;
/// Past this many, the oldest finished job and its output are forgotten.
const MAX_KEPT: usize = 32;

#[derive(Default)]
struct Jobs(Mutex<Vec<Arc<Job>>>);

pub fn install(tools: &mut Registry, bus: &Bus) -> Result<(), String> {
    let jobs = &Arc::new(Jobs::default());
    let shared = Arc::clone(jobs);
    bus.open.add(50, "jobs", Box::new(report_lost))?;
    bus.close.add(
        50,
        "jobs",
        Box::new(move |_| {
            shared.stop_all();
            Ok(())
        }),
    )?;

    let description = "Starts a slow command and returns at once. You will be told when it ends.";
    let parameters = Schema::object().required("command", Schema::text("The command"));
    let shared = Arc::clone(jobs);
    let start = move |agent: &mut Agent, arguments: &Arguments| shared.start(agent, arguments);
    let tool = Tool::with_agent("bash_background", description, parameters, Access::Runs, start);
    tools.add(tool.previewed_by(builtin::bash::preview))?;

    let by_id = || Schema::object().required("id", Schema::integer("The job", 1, u32::MAX.into()));
    let description = "Shows a job's output so far, and whether it has ended.";
    let shared = Arc::clone(jobs);
    let read = move |_: &mut Workspace, arguments: &Arguments| Ok(shared.find(arguments)?.report());
    let tool = Tool::new("job_output", description, by_id(), Access::Looks, read);
    tools.add(Tool { polls: true, ..tool })?;

    let shared = Arc::clone(jobs);
    let stop = move |_: &mut Workspace, arguments: &Arguments| {
        let job = shared.find(arguments)?;
        job.stop();
        Ok(job.report())
    };
    tools.add(Tool::new("job_stop", "Stops a job.", by_id(), Access::Looks, stop))
}

impl Jobs {
    fn start(&self, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
        let running = self.running();
        if running.len() >= MAX_RUNNING {
            // Named, since a summary may have taken their numbers.
            let titles = running.join(", ");
            return Err(format!("{MAX_RUNNING} jobs are running: {titles}. Stop one, or wait."));
        }
        // Counted from the log, so that a resumed session does not use a number twice.
        let earlier =
            agent.session.events().iter().filter(|event| matches!(event, Event::JobStart { .. }));
        let (id, command) = (earlier.count() as u64 + 1, arguments.text("command"));
        agent.record(Event::JobStart { id, command: command.into() })?;
        let mut jobs = lock(&self.0);
        jobs.push(Job::start(id, command, agent));
        if jobs.len() > MAX_KEPT
            && let Some(oldest) = jobs.iter().position(|job| !job.is_running())
        {
            jobs.remove(oldest);
        }
        if agent.harness.options.task.is_some() {
            let limit = "It is stopped if you end your turn first, so check it with job_output.";
            return Ok(format!("Started job {id}. {limit}").into());
        }
        Ok(format!("Started job {id}. You will be told when it ends.").into())
    }

    fn running(&self) -> Vec<String> {
        let jobs = lock(&self.0);
        let running = jobs.iter().filter(|job| job.is_running());
        running.map(|job| job::title(job.id, &job.command)).collect()
    }

    fn find(&self, arguments: &Arguments) -> Result<Arc<Job>, String> {
        let id = arguments.integer("id").unwrap_or_default();
        let found = lock(&self.0).iter().find(|job| job.id == id).cloned();
        found
            .ok_or(format!("There is no job {id} in this process. Start one with bash_background."))
    }

    /// Says what it abandons. After a crash, each job's watchdog does the killing instead.
    fn stop_all(&self) {
        let jobs = mem::take(&mut *lock(&self.0));
        for job in jobs.iter().filter(|job| job.is_running()) {
            ui::warn(&format!(
                "{} was still running, and is stopped",
                job::title(job.id, &job.command)
            ));
            job.stop();
        }
    }
}

/// Tells a resumed session of the jobs that died with the last process.
fn report_lost(agent: &mut Agent) -> Result<(), Error> {
    let mut open = BTreeMap::new();
    for event in agent.session.events() {
        match event {
            Event::JobStart { id, command } => _ = open.insert(*id, job::title(*id, command)),
            Event::JobEnd { id, .. } => _ = open.remove(id),
            _ => {}
        }
    }
    for (id, title) in open {
        let notice = format!(
            "{title} is no longer running.\nThe harness stopped, so its outcome is unknown."
        );
        agent.record(Event::message("job", notice))?;
        agent.record(Event::JobEnd { id, outcome: "lost".into() })?;
    }
    Ok(())
}
