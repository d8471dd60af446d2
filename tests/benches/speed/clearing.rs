//! One long session under the three policies of `--clearing`: what is sent, cached and billed.

use tests::calls::read;
use tests::{SUMMARISER, say};

use crate::{Binaries, scene, table};

const STEPS: usize = 150;
const SUMMARY_TOKENS: usize = 1_000;
/// Dollars per million tokens: of input that misses the cache, of input that hits it, and of output.
const PRICES: [f64; 3] = [3.0, 0.3, 15.0];

pub fn report(binaries: &Binaries) {
    table(&[
        "--clearing",
        "clearings",
        "summaries",
        "tokens sent",
        "cached",
        "bill",
        "with no cache",
    ]);
    for policy in ["never", "always", "when-full"] {
        let scene = scene();
        for step in 0..STEPS {
            scene.write(
                &format!("f{step}"),
                format!("{:<59}\n", format!("a line of file {step}")).repeat(125),
            );
        }
        scene.model.script_for(SUMMARISER, [say(&"sum ".repeat(SUMMARY_TOKENS)).forever()]);
        let steps = (0..STEPS).map(|step| say(&"and ".repeat(200)).and(read(&format!("f{step}"))));
        let launch = scene.launch_program(binaries["s35"].clone());
        launch.args(&["--clearing", policy, "--max-steps", "1000"]).results(steps);

        // An ideal cache: a request hits for as long as it is the same as that agent's last one.
        let (mut sent, mut cached) = (0.0, 0.0);
        for cue in ["", SUMMARISER] {
            let mut last = String::new();
            for request in scene.model.requests_for(cue) {
                let shared = last.bytes().zip(request.body.bytes()).take_while(|(a, b)| a == b);
                cached += shared.count() as f64 / 4.0;
                sent += request.body.len() as f64 / 4.0;
                last = request.body;
            }
        }
        let log = scene.log();
        let written: f64 =
            log.data("request/usage").iter().filter_map(|usage| usage["output"].as_f64()).sum();
        let [miss, hit, output] = PRICES.map(|price| price / 1e6);
        let bill = |cached: f64| (sent - cached) * miss + cached * hit + written * output;
        let [clearings, summaries] =
            ["context/clear", "compaction/summary"].map(|kind| log.data(kind).len());
        println!(
            "| {policy} | {clearings} | {summaries} | {:.2} M | {:.0}% | ${:.2} | ${:.2} |",
            sent / 1e6,
            cached * 100.0 / sent,
            bill(cached),
            bill(0.0)
        );
    }
}
