//! The middleware that cuts each result down to size.

use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::tool::output;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_call(order::TRUNCATION, |agent, _, next| {
        output::truncate(next(agent), output::limit(agent.workspace()))
    })
}
