#!/usr/bin/env python3
"""Turns the Python and Rust exercises of Aider's polyglot-benchmark into task folders."""

import argparse
import json
import shlex
import shutil
import sys
from pathlib import Path

LANGUAGES = ["python", "rust"]
INSTRUCTIONS = ["introduction.md", "instructions.md", "instructions.append.md"]


def needs_crates(exercise: Path) -> bool:
    """A check runs offline, so an exercise whose reference needs a crate could never pass."""
    for manifest in [exercise / "Cargo.toml", exercise / ".meta/Cargo-example.toml"]:
        section = ""
        text = manifest.read_text("utf-8") if manifest.exists() else ""
        for line in text.splitlines():
            if line.startswith("["):
                section = line
            elif "dependencies" in section and "=" in line:
                return True
    return False


def test_command(tests: list[Path]) -> str:
    """Names each test file, so that a run in which none is found cannot pass."""
    if tests[0].suffix == ".py":
        return shlex.join(["python3", "-m", "unittest", *(test.stem for test in tests)])
    words = ["cargo", "test", "--offline", "--target-dir", "target"]
    words += [f"--test={test.stem}" for test in tests if test.parent.name == "tests"]
    # All but the first test of most exercises are marked #[ignore].
    return shlex.join([*words, "--", "--include-ignored"])


def convert(exercise: Path, task: Path) -> None:
    config = json.loads((exercise / ".meta/config.json").read_text("utf-8"))["files"]
    files = sorted(path.relative_to(exercise) for path in exercise.rglob("*") if path.is_file())
    # The answers are in .meta and .approaches.
    files = [path for path in files if not path.parts[0].startswith(".")]
    tests = [path for path in files if str(path) in config["test"] or path.parts[0] == "tests"]

    check = ["set -e"]
    for path in files:
        if path in tests:
            text = shlex.quote((exercise / path).read_text("utf-8"))
            check.append(f"mkdir -p {shlex.quote(str(path.parent))}")
            check.append(f"printf %s {text} >{shlex.quote(str(path))}")
        else:
            (task / "workspace" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(exercise / path, task / "workspace" / path)
    (task / "check.sh").write_text("\n".join([*check, test_command(tests), ""]), "utf-8")

    pages = [exercise / ".docs" / name for name in INSTRUCTIONS]
    request = [page.read_text("utf-8").strip() for page in pages if page.exists()]
    request.append(
        f"Write your solution in {config['solution'][0]}, with the standard library alone. "
        "Keep the names that are there, since tests will call them.\n"
    )
    (task / "task.md").write_text("\n\n".join(request), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", type=Path, help="your copy of polyglot-benchmark")
    parser.add_argument("tasks", type=Path, help="the folder to make, for --eval")
    arguments = parser.parse_args()
    if arguments.tasks.exists():
        parser.error(f"{arguments.tasks} exists already; name a new folder")
    count = 0
    for language in LANGUAGES:
        for meta in sorted(arguments.benchmark.glob(f"{language}/exercises/practice/*/.meta")):
            name = f"{language}-{meta.parent.name}"
            try:
                if needs_crates(meta.parent):
                    print(f"skipped {name}: it needs a crate", file=sys.stderr)
                    continue
                convert(meta.parent, arguments.tasks / name)
            except (OSError, ValueError, LookupError) as error:
                sys.exit(f"error: {name} was not imported ({error!r}); check your copy")
            count += 1
    if count == 0:
        parser.error(f"{arguments.benchmark} has no exercises in python/ or rust/")
    print(f"{count} tasks in {arguments.tasks}")


if __name__ == "__main__":
    main()
