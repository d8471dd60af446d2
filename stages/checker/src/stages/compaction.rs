use super::{Check, Stage, read};
use crate::request::Request;
use crate::scene::{Scene, Verdict, expect};
use crate::server::tokens;

pub const STAGE: Stage = Stage {
    title: "Compaction",
    text: "8-compaction.md",
    chapter: "s10_context_compaction",
    checks: &[Check { section: "Summarise the older steps", run: long_task }],
};

const TASK: &str = "Read every page of the diary.";
const FIRST_FACT: &str = "The diary belongs to the heron";
const LEAST_WINDOW: usize = 16_000;
const MOST_STEPS: usize = 200;
/// A long history may be summarised in parts.
const MOST_SUMMARY_REQUESTS: usize = 5;

struct Diary {
    window: usize,
    pages_read: usize,
    steps: usize,
    /// The size of the latest request that was not for a summary.
    tokens_used: usize,
}

fn long_task(scene: &mut Scene) -> Verdict {
    // The program's own prompt and tools, however long, fill at most a sixth of the window.
    let window = LEAST_WINDOW.max(6 * tokens(&scene.begin(&["Say hello."])?.body));
    scene.finish()?;

    let mut diary = Diary { window, pages_read: 0, steps: 0, tokens_used: 0 };
    let (window, steps) = (window.to_string(), (2 * MOST_STEPS).to_string());
    scene.write("cover.txt", FIRST_FACT)?;
    scene.begin(&["--context-window", &window, "--max-steps", &steps, TASK])?;
    scene.result_of(read("cover.txt"))?;

    let mut oldest = FIRST_FACT.to_string();
    // Steps of three sizes, so that no fixed number of messages falls between steps every time.
    for calls_per_step in [2, 3, 4] {
        let summary = format!("The heron has had {calls_per_step} quiet years");
        fill_and_summarise(scene, &mut diary, calls_per_step, &oldest, &summary)?;
        oldest = summary;
    }
    scene.finish()
}

/// `oldest` is text from the start of the history, which `summary` is to replace.
fn fill_and_summarise(
    scene: &mut Scene,
    diary: &mut Diary,
    calls_per_step: usize,
    oldest: &str,
    summary: &str,
) -> Verdict {
    let (mut request, latest_ids) = loop {
        let ids = read_pages(scene, diary, calls_per_step)?;
        let request = within_window(scene, diary)?;
        if !request.offers_tools() {
            break (request, ids);
        }
        let what = format!("a request for a summary, with no tools, before {oldest:?} is dropped");
        expect(request.mentions(oldest), &what)?;
        diary.tokens_used = tokens(&request.body);
    };
    // Well under the half that the text asks for, since a program only estimates its tokens.
    expect(
        diary.tokens_used > diary.window / 4,
        "no summary yet, since the window is not half full",
    )?;

    let mut saw_oldest = false;
    for _ in 0..MOST_SUMMARY_REQUESTS {
        if request.offers_tools() {
            break;
        }
        saw_oldest |= request.mentions(oldest);
        scene.say(summary);
        request = within_window(scene, diary)?;
    }
    expect(saw_oldest, &format!("the request for a summary to hold the oldest text: {oldest:?}"))?;
    expect(request.offers_tools(), "the work to go on after the summary, with the tools")?;
    expect(request.mentions(summary), "the summary in the history")?;
    expect(!request.mentions(oldest), &format!("the summary to have replaced {oldest:?}"))?;
    expect(request.has("user", TASK), "the task, word for word, in a `user` message")?;
    for id in latest_ids {
        let what = format!("the latest step to stay, but the result of `{id}` is gone");
        expect(request.result(&id).is_some(), &what)?;
    }
    diary.tokens_used = tokens(&request.body);
    Ok(())
}

/// Each page fills about a fiftieth of the window.
fn read_pages(scene: &mut Scene, diary: &mut Diary, count: usize) -> Result<Vec<String>, String> {
    diary.steps += 1;
    expect(diary.steps <= MOST_STEPS, "a request for a summary, with no tools, but none came")?;
    let line = "It rained all day, and I stood in the river and waited for a fish to come by.\n";
    let mut calls = Vec::new();
    for _ in 0..count {
        diary.pages_read += 1;
        let name = format!("page-{}.txt", diary.pages_read);
        scene.write(&name, &format!("{name}\n{}", line.repeat(diary.window / 1000)))?;
        calls.push(read(&name));
    }
    Ok(scene.ask(&calls))
}

fn within_window(scene: &mut Scene, diary: &Diary) -> Result<Request, String> {
    let request = scene.request("another request")?;
    let (size, window) = (tokens(&request.body), diary.window);
    let what = format!("each request to fit the window of {window} tokens, but this has {size}");
    expect(size <= window, &what)?;
    Ok(request)
}
