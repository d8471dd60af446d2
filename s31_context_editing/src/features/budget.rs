//! `--max-cost`: one budget in dollars, which every agent of this process draws on.

use std::sync::{Arc, Mutex};

use crate::agent::Agent;
use crate::agent::bus::{Activity, Next, RequestResult, StepResult};
use crate::agent::turn_end::TurnEnd;
use crate::conversation::tell;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--max-cost DOLLARS", "stop when all agents have spent this (needs LLM_PRICES)")];

const KEYS: &[Key] = &[Key::new("max-cost", Kind::Amount).restricting_if(|_| true)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let Some(text) = start.flags.value("--max-cost") else { return Ok(Vec::new()) };
    let Some(dollars) =
        text.parse().ok().filter(|dollars: &f64| *dollars > 0.0 && dollars.is_finite())
    else {
        return Err(Error::Usage("--max-cost takes dollars above 0, written like 0.50".into()));
    };
    // A replay spends nothing.
    if start.client.is_fixed {
        return Ok(Vec::new());
    }
    if start.client.prices().is_none() {
        let remedy = "set LLM_PRICES to input,cached,output in dollars per million tokens";
        return Err(Error::Usage(format!("--max-cost needs the model's prices; {remedy}")));
    }
    Ok(vec![Plugin::with("budget", dollars, install).loaded_if(true).required()])
}

struct Budget {
    dollars_left: Mutex<f64>,
}

pub fn install(scope: &mut Scope, dollars: f64) -> Result<(), String> {
    let budget = Arc::new(Budget { dollars_left: Mutex::new(dollars) });
    let shared = Arc::clone(&budget);
    scope.observe(order::SPENDING, move |agent, activity| shared.count(agent, activity))?;
    let shared = Arc::clone(&budget);
    scope.around_request(order::METER, move |agent, next| shared.require_counts(agent, next))?;
    scope.around_step(order::BUDGET, move |agent, next| budget.enforce(agent, next))
}

impl Budget {
    fn count(&self, agent: &Agent, activity: &Activity) {
        if let Activity::Logged(Event::RequestCost { dollars }) = activity {
            *lock(&self.dollars_left) -= dollars;
            // A summary is not a step, and may take many requests.
            if self.is_spent() {
                agent.refuse_requests("--max-cost is spent");
            }
        }
    }

    /// A budget that cannot be measured would never run out.
    fn require_counts(&self, agent: &mut Agent, next: Next<RequestResult>) -> RequestResult {
        let reply = next(agent)?;
        if reply.usage.is_none() {
            tell::warn("the server reported no tokens, so --max-cost is taken as spent");
            *lock(&self.dollars_left) = 0.0;
        }
        Ok(reply)
    }

    /// A cost is known only afterwards, so the step that crosses the line is finished.
    fn enforce(&self, agent: &mut Agent, next: Next<StepResult>) -> StepResult {
        if self.is_spent() {
            return Ok(Some(TurnEnd::MaxCost));
        }
        match next(agent) {
            // The turn would go on, or a request within the step was refused for lack of money.
            Ok(None) | Err(Error::Model(_)) if self.is_spent() => Ok(Some(TurnEnd::MaxCost)),
            outcome => outcome,
        }
    }

    fn is_spent(&self) -> bool {
        *lock(&self.dollars_left) <= 0.0
    }
}
