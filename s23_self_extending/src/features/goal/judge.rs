//! For a goal without checks: a second agent, which can only look, gives a verdict.

use crate::agent::Agent;
use crate::agent::role::Role;
use crate::conversation::tell;
use crate::features::goal::rounds::Finding;
use crate::features::subagent::{self, roles};
use crate::os::text;
use crate::session::latest;

const PROMPT: &str = "You are the judge of whether another agent has met a goal. Look for \
    yourself. The first line of your answer is exactly DONE, NOT DONE or BLOCKED (if only a \
    person can help). Then give your reasons.";
const MAX_TEXT_BYTES: usize = 8_000;

pub fn ask(agent: &mut Agent, goal: &str) -> Finding {
    let claim = latest::answer(agent.events()).unwrap_or("(nothing)");
    let case =
        format!("The goal: {goal}\n\nThe agent says: {}", text::truncate(claim, MAX_TEXT_BYTES, 0));
    let role =
        Role { name: "judge".into(), prompt: PROMPT.into(), tools: roles::REVIEWING.to_vec() };
    let answer = subagent::delegate(agent, role, &case).unwrap_or_else(|failure| {
        tell::warn(&format!("the judge gave no verdict: {}", text::clip(&failure, 600)));
        failure
    });
    let answer = text::truncate(answer.trim(), MAX_TEXT_BYTES, 0);
    let (verdict, reasons) = answer.split_once('\n').unwrap_or((&answer, ""));
    // Only the exact word counts. "DONE, I think" and a judge that failed are both a no.
    match verdict.trim_matches([' ', '\r', '*', '.']) {
        "DONE" => Finding::Met("a model judged it done"),
        "BLOCKED" => Finding::Blocked(format!("a model judged it so: {}", text::headline(reasons))),
        _ => Finding::Unmet(format!("A judge did not find it done:\n{answer}")),
    }
}
