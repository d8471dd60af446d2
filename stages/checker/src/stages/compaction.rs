use super::{Check, Stage, read};
use crate::request::Request;
use crate::scene::{Scene, Verdict, expect};

pub const STAGE: Stage = Stage {
    title: "Compaction",
    text: "8-compaction.md",
    chapter: "s10_context_compaction",
    checks: &[
        Check { section: "Summarise the older steps", run: long_task },
        Check { section: "Resume the short history", run: resume },
    ],
};

const TASK: &str = "Read every page of the diary.";
const FIRST_FACT: &str = "The diary belongs to the heron";
const RAIN: &str = "It rained all day, and I stood in the river and waited for a fish to come by.";
const DEFAULT_WINDOW: usize = 128_000;
const LEAST_WINDOW: usize = 16_000;
const MOST_STEPS: usize = 200;
const STEP_BUDGET: &str = "400";
/// A long history may be summarised in parts.
const MOST_SUMMARY_REQUESTS: usize = 5;

struct Diary {
    window: usize,
    /// The size of a request with no steps in it.
    tokens_at_first: usize,
    /// The size that the next request will have, unless it is compacted.
    tokens_used: usize,
    /// Text from the start of the history, which the next summary is to replace.
    oldest: String,
    /// Those that are still in the history.
    pages: Vec<Page>,
    pages_read: usize,
    steps: usize,
}

struct Page {
    name: String,
    call_id: String,
}

fn long_task(scene: &mut Scene) -> Verdict {
    let window = small_window(scene)?;
    let flags = ["--context-window", &window.to_string(), "--max-steps", STEP_BUDGET, TASK];
    let first = scene.begin(&flags)?;
    let mut diary = Diary::open(scene, &first, window)?;
    // Steps of three sizes, so that no fixed number of messages falls between steps every time.
    for calls_per_step in [2, 3, 4] {
        diary.fill_and_summarise(scene, calls_per_step)?;
    }
    scene.finish()?;

    // Once more, with the default window, and with a task that is not the first of its history.
    scene.converse(&["--max-steps", STEP_BUDGET], &["Say hello.", TASK])?;
    scene.say("Hello.");
    let first = scene.request("a request for the second line")?;
    Diary::open(scene, &first, DEFAULT_WINDOW)?.fill_and_summarise(scene, 4)?;
    scene.finish()
}

fn resume(scene: &mut Scene) -> Verdict {
    let window = small_window(scene)?;
    let log = scene.path("../session.log").display().to_string();
    let flags = ["--context-window", &window.to_string(), "--max-steps", STEP_BUDGET];
    let first = scene.begin(&[&flags[..], &["--transcript", &log, TASK]].concat())?;
    let mut diary = Diary::open(scene, &first, window)?;
    diary.fill_and_summarise(scene, 4)?;
    scene.finish_saying("That was the last page.")?;

    let request = scene.begin(&[&flags[..], &["--resume", &log, "Go on."]].concat())?;
    let is_short = request.mentions(&diary.oldest) && !request.mentions(FIRST_FACT);
    expect(is_short, "the short history after --resume: the summary, and not what it replaced")?;
    request.expect_in_order(&[("user", TASK), ("assistant", "last page"), ("user", "Go on.")])?;
    for page in &diary.pages {
        let what = format!("the steps after the cut to stay, but {} is gone", page.name);
        expect(request.result(&page.call_id).is_some(), &what)?;
    }
    scene.finish()
}

/// The program's own prompt and tools, however long, fill at most a sixth of it.
fn small_window(scene: &mut Scene) -> Result<usize, String> {
    let first = scene.begin(&["Say hello."])?;
    scene.finish()?;
    Ok(LEAST_WINDOW.max(6 * first.tokens))
}

impl Diary {
    fn open(scene: &mut Scene, first: &Request, window: usize) -> Result<Diary, String> {
        scene.write("cover.txt", FIRST_FACT)?;
        let step = scene.step(&[read("cover.txt")])?;
        Ok(Diary {
            window,
            tokens_at_first: first.tokens,
            tokens_used: step.request.tokens,
            oldest: FIRST_FACT.into(),
            pages: Vec::new(),
            pages_read: 0,
            steps: 0,
        })
    }

    fn fill_and_summarise(&mut self, scene: &mut Scene, calls_per_step: usize) -> Verdict {
        let mut request = self.fill(scene, calls_per_step)?;
        let summary = format!("The heron has had {calls_per_step} quiet years");
        let mut summarised = String::new();
        for _ in 0..MOST_SUMMARY_REQUESTS {
            if request.offers_tools() {
                break;
            }
            summarised += &request.body["messages"].to_string();
            scene.say(&summary);
            request = self.next_request(scene)?;
        }
        expect(request.offers_tools(), "the work to go on after the summary, with the tools")?;
        let what = format!("the request for a summary to hold the oldest text: {:?}", self.oldest);
        expect(summarised.contains(&self.oldest), &what)?;
        self.expect_shorter(&request, &summary, calls_per_step)?;
        for page in &self.pages {
            let is_kept = request.result(&page.call_id).is_some();
            let what = format!("each step to be summarised or kept, but {} is lost", page.name);
            expect(is_kept || summarised.contains(&page.name), &what)?;
        }
        self.pages.retain(|page| request.result(&page.call_id).is_some());
        self.tokens_used = request.tokens;
        self.oldest = summary;
        Ok(())
    }

    /// Reads pages until a request for a summary comes, and returns that.
    fn fill(&mut self, scene: &mut Scene, calls_per_step: usize) -> Result<Request, String> {
        loop {
            self.read_pages(scene, calls_per_step)?;
            let request = self.next_request(scene)?;
            if !request.offers_tools() {
                // Less than the half that the text asks for, since a program only estimates.
                let is_due = self.tokens_used > self.window * 2 / 5;
                let what = format!("no summary until half of {} tokens are used", self.window);
                expect(is_due, &what)?;
                return Ok(request);
            }
            let oldest = &self.oldest;
            let what = format!("a request for a summary, with no tools, before {oldest:?} goes");
            expect(request.mentions(oldest), &what)?;
            self.tokens_used = request.tokens;
        }
    }

    fn expect_shorter(&self, request: &Request, summary: &str, calls_per_step: usize) -> Verdict {
        request.expect_system_prompt()?;
        expect(request.has("user", TASK), "the task, word for word, in a `user` message")?;
        expect(request.mentions(summary), "the summary in the history")?;
        let what = format!("the summary to have replaced {:?}", self.oldest);
        expect(!request.mentions(&self.oldest), &what)?;
        for page in self.pages.iter().rev().take(calls_per_step) {
            let what = format!("the latest step to stay whole, but {} is not", page.name);
            let result = request.result(&page.call_id).unwrap_or_default();
            expect(result.matches(RAIN).count() == self.lines_per_page(), &what)?;
        }
        let place = |text: &str| request.messages.iter().position(|said| said.text.contains(text));
        expect(place(summary) < place(RAIN), "the summary to come before the steps that are kept")?;
        // A quarter, and room for one step more.
        let (kept, window) = (request.tokens.saturating_sub(self.tokens_at_first), self.window);
        let what = format!("about a quarter of {window} tokens to be kept at most, and not {kept}");
        expect(kept <= window * 2 / 5, &what)
    }

    /// So that a page fills about a fiftieth of the window.
    fn lines_per_page(&self) -> usize {
        self.window / 1000
    }

    fn read_pages(&mut self, scene: &mut Scene, count: usize) -> Verdict {
        self.steps += 1;
        expect(self.steps <= MOST_STEPS, "a request for a summary, with no tools, but none came")?;
        let lines = format!("{RAIN}\n").repeat(self.lines_per_page());
        let (mut names, mut calls) = (Vec::new(), Vec::new());
        for _ in 0..count {
            self.pages_read += 1;
            let name = format!("page-{}.txt", self.pages_read);
            // The name is at both ends, so that it outlasts any way of shortening the page.
            scene.write(&name, &format!("{name}\n{lines}{name}\n"))?;
            self.tokens_used += lines.len() / 4;
            calls.push(read(&name));
            names.push(name);
        }
        for (name, call_id) in names.into_iter().zip(scene.ask(&calls)) {
            self.pages.push(Page { name, call_id });
        }
        Ok(())
    }

    fn next_request(&self, scene: &mut Scene) -> Result<Request, String> {
        let request = scene.request("another request")?;
        let (size, window) = (request.tokens, self.window);
        let what =
            format!("each request to fit the window of {window} tokens, but this has {size}");
        expect(size <= window, &what)?;
        Ok(request)
    }
}
