//! The other tests rely on the model server to refuse a broken history. These show that it does.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use tests::*;

fn post(model: &Model, messages: &[&Value]) -> String {
    let body = json!({ "model": "m", "messages": messages }).to_string();
    let mut connection = TcpStream::connect(model.url().split('/').nth(2).unwrap()).unwrap();
    let head = "POST /v1/chat/completions HTTP/1.1\r\nContent-Type: application/json";
    write!(connection, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    connection.shutdown(Shutdown::Write).unwrap();
    let mut response = String::new();
    connection.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn the_server_refuses_what_a_real_api_would() {
    let calling = |arguments: &str| {
        let call = json!({ "id": "c1", "function": { "name": "bash", "arguments": arguments } });
        json!({ "role": "assistant", "content": "", "tool_calls": [call] })
    };
    let (call, torn) = (calling("{}"), calling("{"));
    let user = json!({ "role": "user", "content": "go" });
    let silent = json!({ "role": "assistant", "content": "" });
    let result = json!({ "role": "tool", "tool_call_id": "c1", "content": "ok" });
    let model = Model::start();
    model.script([say("Accepted.").forever()]);

    assert_has(&post(&model, &[&user, &call, &result]), "Accepted.");
    for (history, fault) in [
        (&[][..], "does not speak first"),
        (&[&user, &call], "speaks last"),
        (&[&user, &call, &user, &result], "not followed by its result"),
        (&[&user, &result], "has no call"),
        (&[&user, &call, &result, &result], "has no call"),
        (&[&user, &call, &result, &call, &result], "repeated"),
        (&[&user, &torn, &result], "not JSON"),
        (&[&user, &silent, &user], "is empty"),
    ] {
        assert_has(&post(&model, history), "HTTP/1.1 400");
        assert_has(&model.take_faults().concat(), fault);
    }
}

#[test]
#[should_panic(expected = "no reply left")]
fn a_request_that_the_script_did_not_foresee_fails_the_test() {
    post(&Model::start(), &[&json!({ "role": "user", "content": "go" })]);
}
