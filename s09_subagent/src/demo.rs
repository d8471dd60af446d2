//! The same search with and without a subagent, and what each leaves in the main context.

pub mod stage;

use harness_llm::{Line, Scripted};
use serde_json::json;

use crate::demo::stage::Stage;
use crate::os::error::Error;
use crate::os::ui;

const QUESTION: &str = "Where is the tax rate set?";

const PRICE: &str = "//! What a customer pays, in cents.

const TAX_PERCENT: u32 = 20;
const FREE_SHIPPING_FROM: u32 = 5_000;
const SHIPPING: u32 = 495;

pub fn total(prices: &[u32]) -> u32 {
    let goods: u32 = prices.iter().sum();
    let shipping = if goods < FREE_SHIPPING_FROM { SHIPPING } else { 0 };
    let net = goods + shipping;
    net + net * TAX_PERCENT / 100
}
";

pub fn run() -> Result<(), Error> {
    let stage = Stage::new()?;
    stage.write("products.csv", &products())?;
    stage.write("price.rs", PRICE)?;
    let read = |path: &str| Line::call("read", json!({ "path": path }));
    let answer = || Line::say("In price.rs, line 3.");

    stage.scene("The lead searches by itself");
    let alone = Scripted::new(vec![read("products.csv"), read("price.rs"), answer().after("TAX")]);
    stage.say(&mut stage.agent(&alone, &[])?, QUESTION)?;

    stage.scene("An explorer searches, and also tries a tool that it was not shown");
    let lead = vec![
        Line::call("spawn_agent", json!({ "role": "explorer", "task": QUESTION })),
        answer().after("line 3").not_seeing("T-shirt"),
    ];
    let explorer = vec![
        Line::call("bash", json!({ "command": "touch marker" })),
        read("products.csv").after("There is no tool"),
        read("price.rs"),
        answer().after("TAX"),
    ];
    let helped = Scripted::new(lead).agent("Your role is explorer", explorer);
    stage.say(&mut stage.agent(&helped, &["--yolo"])?, QUESTION)?;
    stage.confirm(stage.read("marker").is_none(), "marker does not exist, even with --yolo")?;

    stage.scene("The lead's context, which every later request will carry");
    for (label, model) in [("without", alone), ("with", helped)] {
        let bytes = model.bodies().last().map_or(0, String::len);
        ui::line(&format!("-- {label} a subagent: {bytes} bytes"));
        model.finish()?;
    }
    Ok(())
}

/// A clothes shop's catalog: a likely place for the rate, but it is not there.
fn products() -> String {
    let garments = ["T-shirt", "shirt", "scarf", "shorts", "jumper", "jeans", "dress", "coat"];
    let mut file = String::from("product,colour,size,price_in_cents,tax\n");
    for (position, garment) in garments.iter().enumerate() {
        let cents = 1_499 + 1_000 * position;
        for colour in ["black", "white", "grey", "navy", "green", "red", "yellow", "brown"] {
            for size in ["XS", "S", "M", "L", "XL", "XXL"] {
                file += &format!("{garment},{colour},{size},{cents},standard\n");
            }
        }
    }
    file
}
