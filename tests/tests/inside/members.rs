//! A member whose thread meets a bug, which no model's reply can cause.

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::agent::turn_end::TurnEnd;
use crate::lead;
use crate::plugin::Plugin;
use crate::session::records::Source;

#[test]
fn a_members_panic_reaches_the_lead_as_news_and_stops_only_that_member() {
    let spawn = json!({ "name": "ann", "role": "explorer", "task": "Look." });
    let model = Scripted::new(vec![
        Line::call("spawn_agent", spawn).and_call("receive", "{}"),
        Line::call("send_message", json!({ "name": "ann", "message": "ping" }))
            .after("it panicked"),
        Line::say("She is gone.").after("`ann` has stopped"),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let mut lead = lead::unattended(&[], folder.path(), &model);
    let faulty = Plugin::new("faulty", |scope| {
        scope.around_step(
            0,
            |agent, next| if agent.is_lead() { next(agent) } else { panic!("a bug") },
        )
    });
    lead.plugins().load(faulty).unwrap();

    lead.inbox().say(Source::User, "go");

    assert_eq!(lead.run_turn().unwrap(), TurnEnd::NaturalStop);
    lead.close().unwrap();
    model.finish().unwrap();
}
