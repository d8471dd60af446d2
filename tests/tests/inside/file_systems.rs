//! One contract, kept by every provider of `FileSystem`.

use std::path::Path;

use harness_llm::Cancel;

use crate::features::dry_run::files::MemoryFiles;
use crate::workspace::local::LocalFiles;
use crate::workspace::seams::FileSystem;
use crate::workspace::search::pattern::Pattern;

const FILES: [(&str, &[u8]); 7] = [
    (".hidden", b"needle\n"),
    ("a.txt", b"hay\nhay needle\nneedle needle"),
    ("blob.bin", b"needle\0\xff"),
    ("empty.txt", b""),
    ("src/deep/café two.rs", b"needle\n"),
    ("src/main.rs", b"Needle\n"),
    ("srcs/other.rs", b"needle\n"),
];

struct World<'a> {
    files: &'a dyn FileSystem,
    root: &'a Path,
}

/// Runs `check` on each provider, holding `FILES`. An overlay is tried with them on either side.
fn on_every_provider(check: impl Fn(&World)) {
    for provider in ["local", "memory", "overlay, in memory", "overlay, on disk"] {
        println!("on {provider}");
        let folder = tempfile::tempdir().unwrap();
        let root = &folder.path().canonicalize().unwrap();
        let files: Box<dyn FileSystem> = match provider {
            "local" => Box::new(LocalFiles),
            "memory" => Box::new(MemoryFiles::default()),
            _ => Box::new(MemoryFiles::over(Box::new(LocalFiles))),
        };
        let writer = if provider == "overlay, on disk" { &LocalFiles } else { &*files };
        for (name, bytes) in FILES {
            writer.write(&root.join(name), bytes).unwrap();
        }
        check(&World { files: &*files, root });
    }
}

impl World<'_> {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.files.read(&self.root.join(name)).map_err(|error| error.to_string())
    }

    fn write(&self, name: &str, text: &str) -> Result<(), String> {
        self.files.write(&self.root.join(name), text.as_bytes()).map_err(|error| error.to_string())
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap().display().to_string()
    }

    fn list(&self, folder: &str, pattern: &str) -> Vec<String> {
        let mut wanted = Pattern::default();
        wanted.add(pattern);
        let found = self.files.list(&self.root.join(folder), &wanted, &Cancel::default()).unwrap();
        assert!(found.gaps.is_empty());
        found.items.iter().map(|name| Path::new(folder).join(name).display().to_string()).collect()
    }

    /// Each hit as `path:line:column:text`.
    fn search(&self, path: &str, pattern: &str) -> Result<Vec<String>, String> {
        let found = self.files.search(&self.root.join(path), pattern, &Cancel::default())?;
        assert!(found.gaps.is_empty());
        let hits = found.items.iter();
        Ok(hits
            .map(|hit| format!("{}:{}:{}:{}", self.name(&hit.path), hit.line, hit.column, hit.text))
            .collect())
    }
}

#[test]
fn a_read_gives_the_exact_bytes_or_none_and_a_folder_is_an_error() {
    on_every_provider(|world| {
        for (name, bytes) in FILES {
            assert_eq!(world.read(name), Ok(Some(bytes.into())));
        }
        assert_eq!(world.read("missing.txt"), Ok(None));
        assert_eq!(world.read("missing/file.txt"), Ok(None));
        assert_eq!(world.read("src/deep"), Err("it is a folder".into()));
    });
}

#[test]
fn a_write_replaces_the_whole_file_for_reading_listing_and_searching() {
    on_every_provider(|world| {
        world.write("a.txt", "straw").unwrap();

        assert_eq!(world.read("a.txt"), Ok(Some("straw".into())));
        assert_eq!(world.list("", "a.*"), ["a.txt"]);
        assert_eq!(world.search("", "hay"), Ok(vec![]));
        assert_eq!(world.search("", "straw").unwrap(), ["a.txt:1:1:straw"]);
    });
}

#[test]
fn a_write_onto_a_folder_or_below_a_file_fails_and_changes_nothing() {
    on_every_provider(|world| {
        assert!(world.write("src", "text").is_err());
        assert!(world.write("a.txt/below", "text").is_err());

        assert_eq!(world.list("", "**"), FILES.map(|(name, _)| name));
        assert_eq!(world.read("a.txt"), Ok(Some(FILES[1].1.into())));
    });
}

#[test]
fn a_listing_holds_the_files_that_match_in_order() {
    let [hidden, a, blob, empty, deep, main, other] = FILES.map(|(name, _)| name);
    let cases: [(&str, &str, &[&str]); 15] = [
        ("", "*", &[hidden, a, blob, empty, "src/", "srcs/"]),
        ("", "*.rs", &[]),
        ("", "?.txt", &[a]),
        ("", "**/*.rs", &[deep, main, other]),
        ("", "**/a.txt", &[a]),
        ("", "*/*.rs", &[main, other]),
        ("", "s*/**/caf* t??.rs", &[deep]),
        ("", "src", &[deep, main]),
        ("", "empty.txt", &[empty]),
        ("src", "*", &["src/deep/", main]),
        ("", "**/deep/", &["src/deep/"]),
        ("", "[!b-z].txt", &[a]),
        ("src", "**", &[deep, main]),
        ("missing", "**", &[]),
        ("a.txt", "**", &[]),
    ];
    on_every_provider(|world| {
        for (folder, pattern, expected) in cases {
            assert_eq!(world.list(folder, pattern), expected, "{pattern} in {folder:?}");
        }
    });
}

#[test]
fn a_search_gives_each_matching_line_once_and_skips_binary_files() {
    let in_a = ["a.txt:2:5:hay needle", "a.txt:3:1:needle needle"];
    let in_src = "src/deep/café two.rs:1:1:needle";
    on_every_provider(|world| {
        let all = [".hidden:1:1:needle", in_a[0], in_a[1], in_src, "srcs/other.rs:1:1:needle"];
        assert_eq!(world.search("", "needle").unwrap(), all);
        assert_eq!(world.search("a.txt", "needle").unwrap(), in_a);
        assert_eq!(world.search("src", "needle").unwrap(), [in_src]);
        assert_eq!(world.search("src", r"^ne+\w{3}$").unwrap(), [in_src]);
        assert!(world.search("src", "(unclosed").unwrap_err().contains("Check the pattern"));
        assert_eq!(world.search("src", "thimble"), Ok(vec![]));
        assert!(world.search("missing", "needle").unwrap_err().contains("no such file"));
    });
}
