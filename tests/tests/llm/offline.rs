//! The scripted provider and the stand-in.

use harness_llm::{
    Assistant, Cancel, Error, ErrorKind, Line, Message, Progress, Provider, Reply, Request,
    Scripted,
};

use crate::support::*;

fn chat(provider: &dyn Provider, system: &str, history: &[Message]) -> Result<Reply, Error> {
    let (tools, mut shown) = ([tool("read"), tool("status")], String::new());
    let request = Request::new(provider.model(), system, &tools, history);
    let reply = provider.chat(&request, &mut |progress| {
        if let Progress::Text(text) = progress {
            shown.push_str(text);
        }
    })?;
    assert_eq!(shown, reply.message.text);
    Ok(reply)
}

fn offline() -> Box<dyn Provider> {
    choose(&variables(&[]), &variables(&[])).unwrap().provider()
}

#[test]
fn a_script_is_spoken_in_order_and_exactly_once() {
    let script =
        Scripted::new(vec![Line::call("read", "{}").and_call("ls", "{"), Line::say("Done.")]);
    let first = chat(&script, "", &[user("go")]).unwrap();
    let calls = [call("call_1", "read", "{}"), call("call_2", "ls", "{")];
    assert_eq!(first.message.calls, calls);
    assert!(script.finish().unwrap_err().cause.contains("1 of its replies"));

    let history = [user("go"), assistant("", &calls), result("call_2", "b"), result("call_1", "a")];
    let second = chat(&script, "", &history).unwrap();
    assert_eq!(second.message.text, "Done.");
    assert!(script.finish().is_ok());
    assert!(chat(&script, "", &history).unwrap_err().cause.contains("no reply left"));

    let (first, second) = (first.usage.unwrap(), second.usage.unwrap());
    assert_eq!((first.input, first.cached), (script.bodies()[0].len() as u64 / 4, 0));
    assert!(first.input - second.cached <= 1, "the first request should have been cached");
}

#[test]
fn a_script_rejects_any_history_that_a_real_server_would() {
    let (go, asks) = (|| user("go"), || assistant("", &[call("t", "ls", "{}")]));
    for (history, why) in [
        (vec![], "first message"),
        (vec![assistant("Hi.", &[]), go()], "first message"),
        (vec![user(" ")], "empty"),
        (vec![go(), assistant("Hi.", &[])], "last message"),
        (vec![go(), asks()], "`t` has no result"),
        (vec![go(), asks(), user("stop"), result("t", "late")], "`t` has no result"),
        (vec![go(), result("t", "stray")], "no such call"),
        (vec![go(), asks(), result("t", "once"), result("t", "twice")], "no such call"),
    ] {
        let error = chat(&Scripted::new(vec![Line::say("Hi.")]), "", &history).unwrap_err();
        assert!(error.cause.contains(why), "{history:?}: {error}");
    }
}

#[test]
fn a_line_is_spoken_only_if_the_request_meets_its_demands() {
    let history = [user("old"), assistant("Hi.", &[]), user("fresh")];
    let line = || Line::say("Ok.");
    for (line, met) in [
        (line().after("fresh"), true),
        (line().after("fresh").after("old"), false),
        (line().seeing("old").seeing("Be brief").seeing("status").not_seeing("absent"), true),
        (line().seeing("absent"), false),
        (line().not_seeing("old"), false),
    ] {
        assert_eq!(chat(&Scripted::new(vec![line]), "Be brief.", &history).is_ok(), met);
    }
}

#[test]
fn each_agent_is_answered_from_its_own_script() {
    let script = Scripted::new(vec![Line::say("lead")]).agent("explorer", vec![Line::say("child")]);
    let said = |system| chat(&script, system, &[user("go")]).map(|reply| reply.message.text).ok();
    assert_eq!(said("You are an explorer.").as_deref(), Some("child"));
    assert_eq!(said("You are an explorer."), None);
    assert_eq!(said("You lead.").as_deref(), Some("lead"));
}

#[test]
fn a_scripted_reply_can_be_cancelled_while_the_model_thinks() {
    let cancel = Cancel::default();
    let same = cancel.clone();
    let script = Scripted::new(vec![Line::say("Never.").meanwhile(move || same.cancel())]);
    assert_eq!(ask(&script, &cancel, &mut |_| {}).unwrap_err().kind, ErrorKind::Cancelled);
}

fn stand_in(history: &[Message]) -> Assistant {
    chat(&*offline(), "", history).expect("the stand-in always answers").message
}

#[test]
fn the_stand_in_says_that_it_is_offline_and_what_it_was_sent() {
    let text = stand_in(&[user("one"), assistant("Hi.", &[]), user("two")]).text;
    assert!(["offline", "3 messages", "read, status"].iter().all(|part| text.contains(part)));
    assert!(answer_of(&*offline()).unwrap().ends_with("1 message and no tools."));
}

#[test]
fn the_stand_in_turns_at_lines_into_calls_once_and_shows_the_result() {
    let typed = user("@read {\"path\":\"a\"}\n@dataclass\n @status\n@unknown {}\n@someone hello");
    let calls = stand_in(std::slice::from_ref(&typed)).calls;
    let made: Vec<_> = calls.iter().map(|call| (&*call.name, &*call.arguments)).collect();
    assert_eq!(made, [("read", "{\"path\":\"a\"}"), ("status", "{}"), ("unknown", "{}")]);

    let mut history = vec![typed, assistant("", &calls)];
    history.extend(calls.iter().map(|call| result(&call.id, "@status")));
    let next = stand_in(&history);
    assert!(next.calls.is_empty() && next.text.ends_with("this result:\n@status"), "{next:?}");
}
