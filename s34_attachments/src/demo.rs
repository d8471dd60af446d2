//! A message brings a file, a command's output and a screenshot. The screenshot is then shown in the
//! bytes of each protocol.

pub mod stage;

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use harness_llm::{Line, Message, Model, Protocol, Request, Scripted};
use serde_json::{Value, json};

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

/// A white PNG of 640 by 400 pixels.
const SCREENSHOT: &str = "iVBORw0KGgoAAAANSUhEUgAAAoAAAAGQAQMAAAAEPUNmAAAAA1BMVEX///+nxBvIAAAANklE\
    QVR42u3BMQEAAADCoPVPbQ0PoAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB4NH6Q\
    AAF17NuoAAAAAElFTkSuQmCC";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("style.css", "body { color: white; background: white }\n")?;
    stage.write("build.sh", "echo 'warning: style.css has a contrast of 1.0'")?;
    stage.write(".env", "API_TOKEN=correct-horse-7\n")?;
    stage.write("saved.png", "<html>Please sign in</html>\n")?;
    let png = STANDARD.decode(SCREENSHOT).map_err(|error| Error::Fatal(error.to_string()))?;
    fs::write(stage.folder.join("page.png"), png).map_err(stage::trouble)?;
    let answer = "The text is white on white.";

    stage.scene("Only words: the model has to fetch each thing");
    let model = Scripted::new(vec![
        Line::call("bash", json!({ "command": "bash build.sh" })),
        Line::call("read", json!({ "path": "style.css" })).after("contrast"),
        Line::say(answer).after("color: white"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "bash", "--no-checkpoints"])?;
    stage.say(&mut agent, "The page looks empty, and the build warns. Why?")?;
    let without = model.bodies().len();

    stage.scene("With attachments");
    let model = Scripted::new(vec![
        Line::say(answer).after("contrast").after("color: white").after("page.png"),
        Line::say("I was given neither.").not_seeing("correct-horse").not_seeing("sign in"),
    ]);
    let mut agent = stage.agent(&model, &["--allow", "bash", "--no-checkpoints"])?;
    stage.command(&mut agent, "!bash build.sh")?;
    stage.say(&mut agent, "Why does @page.png look empty? See @style.css.")?;
    let with = model.bodies().len();
    stage.confirm(with < without, &format!("that took {with} request, in place of {without}"))?;

    stage.scene("A secret, and a file that is not what its name says");
    stage.say(&mut agent, "And @.env and @saved.png?")?;
    model.finish()?;

    let messages = &agent.session().cache().messages;
    let Some(image) = messages.iter().find(|message| matches!(message, Message::Image(_))) else {
        return Err(Error::Fatal("the demo's screenshot was not attached".into()));
    };
    for (title, protocol, place) in [
        ("Chat Completions", Protocol::Chat, "/messages/0/content/0"),
        ("Messages", Protocol::Messages, "/messages/0/content/0"),
        ("Responses", Protocol::Responses, "/input/0/content/0"),
    ] {
        stage.scene(&format!("The screenshot in {title}"));
        let model = Model { protocol, ..agent.header().model };
        let history = [image.clone(), Message::User("Why?".into())];
        let body =
            Request::new(&model, "", &[], &history).body().replace(SCREENSHOT, "iVBORw0K...");
        let body: Value = serde_json::from_str(&body).unwrap_or_default();
        ui::line(&format!("{:#}", body.pointer(place).unwrap_or(&body)));
    }
    Ok(())
}
