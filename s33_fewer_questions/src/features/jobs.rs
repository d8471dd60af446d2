//! The tools that start, read and stop background jobs.

pub mod job;

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use harness_llm::Cancel;
use job::Job;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::bash;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::recovery;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{self, Tool};
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("jobs", install).needing("shell").needing("secrets")])
}

const MAX_RUNNING: usize = 8;
/// Past this many, the oldest finished job and its output are forgotten.
const MAX_KEPT: usize = 32;
const MAX_WAIT_S: u64 = 600;

#[derive(Default)]
pub struct Jobs(Mutex<Vec<Arc<Job>>>);

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let jobs = &Arc::new(Jobs::default());
    let running = Arc::clone(jobs);
    scope.on_unload("job processes", move || running.stop_all());
    let running = Arc::clone(jobs);
    scope.on_open(order::JOBS, report_lost)?;
    scope.on_close(order::JOBS, move |_| {
        running.stop_all();
        lock(&running.0).clear();
        Ok(())
    })?;

    let description = "Starts a slow command and returns at once. You will be told when it ends.";
    let schema = Schema::object().required("command", Schema::text("The command"));
    let start = Tool::with_agent(
        "bash_background",
        description,
        schema,
        Access::Runs,
        tool::method(jobs, Jobs::start),
    );
    scope.add_tool(start.previewed_by(bash::preview))?;

    let description = "Shows a job's output so far, and whether it has ended.";
    let wait_s = Schema::integer("First wait up to this many seconds for it to end", 0, MAX_WAIT_S);
    let schema = with_id().optional("wait_s", wait_s);
    let output = Tool::with_agent(
        "job_output",
        description,
        schema,
        Access::Looks,
        tool::method(jobs, Jobs::output),
    );
    scope.add_tool(Tool { polls: true, ..output })?;

    let stop = tool::method(jobs, Jobs::stop);
    scope.add_tool(Tool::with_agent("job_stop", "Stops a job.", with_id(), Access::Looks, stop))
}

fn with_id() -> Schema {
    Schema::object().required("id", Schema::integer("The job", 1, u32::MAX.into()))
}

impl Jobs {
    fn start(&self, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
        let running: Vec<String> = self.running().iter().map(|job| job.title()).collect();
        if running.len() >= MAX_RUNNING {
            // Named, since a summary may have taken their numbers.
            let titles = running.join(", ");
            return Err(format!("{MAX_RUNNING} jobs are running: {titles}. Stop one, or wait."));
        }
        // Counted from the log, so that a resumed session does not use a number twice.
        let earlier = agent.events().iter().filter(|event| matches!(event, Event::JobStart { .. }));
        let id = earlier.count() as u64 + 1;
        let command = arguments.text("command");
        let secrets = agent.service::<Secrets>()?;
        let event = Event::JobStart { id, command: command.into() };
        agent.record(event)?;
        let mut jobs = lock(&self.0);
        jobs.push(Job::start(id, command, agent, secrets));
        if jobs.len() > MAX_KEPT
            && let Some(oldest) = jobs.iter().position(|job| !job.is_running())
        {
            jobs.remove(oldest);
        }
        if agent.config().is_one_shot {
            let limit = "It is stopped if you end your turn first, so wait for it with job_output and wait_s.";
            return Ok(format!("Started job {id}. {limit}").into());
        }
        Ok(format!("Started job {id}. You will be told when it ends.").into())
    }

    fn output(&self, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
        let job = self.find(arguments)?;
        let deadline =
            Instant::now() + Duration::from_secs(arguments.integer("wait_s").unwrap_or(0));
        while job.is_running() && Instant::now() < deadline {
            // The person should not have to wait too.
            if agent.cancel().is_cancelled() || agent.inbox().has_from(&Source::User) {
                break;
            }
            thread::sleep(Cancel::TICK);
        }
        Ok(job.report())
    }

    fn stop(&self, _: &mut Agent, arguments: &Arguments) -> ToolResult {
        let job = self.find(arguments)?;
        job.stop();
        Ok(job.report())
    }

    fn find(&self, arguments: &Arguments) -> Result<Arc<Job>, String> {
        let id = arguments.integer("id").unwrap_or_default();
        match lock(&self.0).iter().find(|job| job.id == id) {
            Some(job) => Ok(Arc::clone(job)),
            None => Err(format!(
                "There is no job {id} in this process. Start one with bash_background."
            )),
        }
    }

    fn running(&self) -> Vec<Arc<Job>> {
        lock(&self.0).iter().filter(|job| job.is_running()).cloned().collect()
    }

    /// Says what it abandons. After a crash, each job's watchdog does the killing instead.
    pub fn stop_all(&self) {
        for job in self.running() {
            tell::warn(&format!("{} was still running, and is stopped", job.title()));
            job.stop();
        }
    }
}

/// Tells a resumed session of the jobs that died with the last process.
pub fn report_lost(agent: &mut Agent) -> Result<(), Error> {
    for start in recovery::still_open(agent.events()) {
        let Event::JobStart { id, command } = start else { continue };
        let title = job::title(id, &command);
        let notice = format!(
            "{title} is no longer running.\nThe harness stopped, so its outcome is unknown."
        );
        agent.record(Event::message(Source::Job, &notice))?;
        agent.record(Event::JobEnd { id, outcome: "lost".into() })?;
    }
    Ok(())
}
