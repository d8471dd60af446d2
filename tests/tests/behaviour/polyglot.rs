//! The importer's tasks tell a solution from none. With `POLYGLOT` set to a copy of the benchmark
//! this runs on all of that, and otherwise on one small exercise in each language.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tests::calls::*;
use tests::*;

fn small_benchmark(scene: &Scene) -> PathBuf {
    let python = [
        ("half.py", "def half(n): pass\n"),
        (".meta/example.py", "def half(n): return n // 2\n"),
        (
            ".meta/config.json",
            r#"{"files":{"solution":["half.py"],"test":["half_test.py"],"example":[".meta/example.py"]}}"#,
        ),
        (
            "half_test.py",
            "import half, unittest\nclass T(unittest.TestCase):\n  def test(self): assert half.half(8) == 4, '$(touch marker)'\n",
        ),
    ];
    // The stub passes the only test that is not ignored.
    let rust = [
        ("Cargo.toml", "[package]\nname = 'half'\nedition = '2021'\n"),
        ("src/lib.rs", "pub fn half(_: u8) -> u8 { 0 }\n"),
        (".meta/example.rs", "pub fn half(n: u8) -> u8 { n / 2 }\n"),
        (
            ".meta/config.json",
            r#"{"files":{"solution":["src/lib.rs"],"test":["tests/half.rs"],"example":[".meta/example.rs"]}}"#,
        ),
        (
            "tests/half.rs",
            "#[test] fn a() { assert_eq!(half::half(0), 0) }\n#[test] #[ignore] fn b() { assert_eq!(half::half(8), 4) }\n",
        ),
    ];
    for (language, files) in [("python", &python[..]), ("rust", &rust[..])] {
        for (name, text) in files.iter().chain(&[(".docs/instructions.md", "Halve a number.")]) {
            scene.write(&format!("benchmark/{language}/exercises/practice/half/{name}"), text);
        }
    }
    scene.path("benchmark")
}

fn outcome_of(scene: &Scene, task: &Path) -> Value {
    let mut launch =
        scene.launch(&["--eval", task.to_str().unwrap(), "--allow", "write", "--json"]);
    for (name, value) in
        env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("RUSTUP_"))
    {
        launch = launch.env(name.to_str().unwrap(), value);
    }
    crate::evals::reports(&launch.run())[0]["outcome"].clone()
}

#[test]
#[ignore = "needs python3, and compiles Rust"]
fn a_model_that_writes_the_reference_passes_every_task_and_an_idle_one_none() {
    for chapter in only(29) {
        let scene = chapter.scene();
        let benchmark =
            env::var_os("POLYGLOT").map_or_else(|| small_benchmark(&scene), PathBuf::from);
        let importer = scene.launch_program(chapter.folder.join("import_polyglot.py"));
        println!("{}", importer.args(&[benchmark.to_str().unwrap(), "tasks"]).run().success());
        let names = scene.shell("ls tasks");
        assert!(names.lines().count() >= 2);

        for name in names.lines() {
            let (language, exercise) = name.split_once('-').unwrap();
            let exercise = benchmark.join(language).join("exercises/practice").join(exercise);
            let text = |name: &str| fs::read_to_string(exercise.join(name)).unwrap();
            let config: Value = serde_json::from_str(&text(".meta/config.json")).unwrap();
            let file = |kind: &str| config["files"][kind][0].as_str().unwrap();
            let task = scene.path("tasks").join(name);
            for answer in [".meta", ".approaches", file("test")] {
                assert!(!task.join("workspace").join(answer).exists(), "{name} shows {answer}");
            }

            scene.script([say("Done.")]);
            assert_eq!(outcome_of(&scene, &task), "failed", "{name}, idle");
            scene.script_calls([
                read(file("solution")),
                write(file("solution"), &text(file("example"))),
            ]);
            assert_eq!(outcome_of(&scene, &task), "passed", "{name}, with its reference");
            println!("{name}: failed when idle, passed with its reference");
        }
    }
}
