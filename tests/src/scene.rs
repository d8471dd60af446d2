//! One chapter, one temporary workspace and one model.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Chapter, Latch, Launch, Log, Model, Outcome, Reply, Tether, say};

pub struct Scene {
    pub chapter: &'static Chapter,
    pub model: Model,
    /// Where the chapter starts. Its parent is temporary too, so `../x` is a safe "outside".
    pub workspace: PathBuf,
    _folder: TempDir,
}

impl Scene {
    pub(crate) fn new(chapter: &'static Chapter, within: &Path) -> Scene {
        let folder = tempfile::tempdir_in(within).unwrap();
        let top = folder.path().canonicalize().unwrap();
        for name in ["work", "home", "tmp"] {
            fs::create_dir(top.join(name)).unwrap();
        }
        Scene { chapter, model: Model::start(), workspace: top.join("work"), _folder: folder }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.workspace.join(name)
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Makes the file's folders too.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// A skill in its usual place, described as `About NAME.`
    pub fn write_skill(&self, name: &str, body: &str) {
        let text = format!("---\nname: {name}\ndescription: About {name}.\n---\n{body}\n");
        self.write(&format!(".agents/skills/{name}/SKILL.md"), text);
    }

    /// Where the user's own settings are, as a path for `write` and `read`.
    pub const USER_SETTINGS: &str = "../home/.config/harness/settings.json";

    pub fn user_settings(&self, settings: serde_json::Value) {
        self.write(Scene::USER_SETTINGS, format!("{settings:#}\n"));
    }

    /// Accepts the folder as it stands, so that the user's own hooks and servers may start in it.
    #[track_caller]
    pub fn accept(&self) {
        self.run(&["--trust", "--show-settings"]).success();
    }

    /// They count only once trusted, as by `--trust`.
    pub fn project_settings(&self, settings: serde_json::Value) {
        self.write(".agents/settings.json", format!("{settings:#}\n"));
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    /// Runs set-up or a check in the workspace, such as `git init`, and gives its output.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let identity = "export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}";
        let launch = Launch::new(self, "bash".into());
        launch.args(&["-ec", &format!("{identity}\n{script}")]).run().success().stdout
    }

    /// Commits every file, in a repository on the branch `main` that it makes if there is none.
    #[track_caller]
    pub fn commit_all(&self) {
        // The usual template is a dozen sample files, which every test would write and delete.
        self.shell(
            "git init -qb main --template=; git add --all; git commit -qm files --allow-empty",
        );
        for folder in [".git/hooks", ".git/info"] {
            fs::create_dir_all(self.path(folder)).unwrap();
        }
    }

    /// Adds replies to the main agent's script.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.model.script(replies);
    }

    /// The chapter with these arguments, to be adjusted and then started.
    pub fn launch(&self, args: &[&str]) -> Launch<'_> {
        Launch::new(self, self.chapter.binary()).args(args)
    }

    /// The same for a program that is not the chapter.
    pub fn launch_program(&self, program: PathBuf) -> Launch<'_> {
        Launch::new(self, program)
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.launch(args).run()
    }

    /// Has the model make these calls, with nothing asked, and gives the results that it is sent.
    #[track_caller]
    pub fn results(&self, calls: impl IntoIterator<Item = Reply>) -> Vec<String> {
        self.launch(&[]).yolo().results(calls)
    }

    #[track_caller]
    pub fn result(&self, call: Reply) -> String {
        self.results([call]).remove(0)
    }

    /// Like `results`, and asserts that each result holds the text beside its call.
    #[track_caller]
    pub fn expect<'t>(&self, cases: impl IntoIterator<Item = (Reply, &'t str)>) {
        self.launch(&[]).yolo().expect(cases);
    }

    /// Scripts these calls and then a closing "done".
    pub fn script_calls(&self, calls: impl IntoIterator<Item = Reply>) {
        self.script(calls.into_iter().chain([say("done")]));
    }

    /// Where logs go by default, in a folder for each workspace.
    pub const SESSIONS: &str = "../home/.config/harness/sessions";

    /// The top-level session logs in their default place, sorted by name.
    pub fn log_paths(&self) -> Vec<PathBuf> {
        let inside = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        let sessions = self.path(Scene::SESSIONS).canonicalize().unwrap_or_default();
        let mut paths: Vec<PathBuf> = inside(sessions).flat_map(inside).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        paths.sort();
        paths
    }

    /// The only such log.
    #[track_caller]
    pub fn log(&self) -> Log {
        let paths = self.log_paths();
        assert_eq!(paths.len(), 1, "expected one session log: {paths:?}");
        Log::read(&paths[0])
    }

    /// The log of a child of that session, counting from 0.
    #[track_caller]
    pub fn child_log(&self, number: usize) -> Log {
        let parent = self.log();
        let name = parent.data("subagent/start")[number]["log"].as_str().unwrap();
        Log::read(&parent.path.with_extension("").join(name))
    }

    pub fn tether(&self, name: &str) -> Tether {
        Tether::new(self.path(name))
    }

    pub fn latch(&self, name: &str) -> Latch {
        Latch::new(self.path(name))
    }
}
