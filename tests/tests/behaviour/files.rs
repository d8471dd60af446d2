//! The `read`, `write` and `edit` tools.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use tests::calls::*;
use tests::*;

fn page(path: &str, offset: u64, limit: u64) -> Reply {
    call("read", json!({ "path": path, "offset": offset, "limit": limit }))
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let files = [
        ("clean", "one\n\nthré\n"),
        ("windows", "\u{feff}one\r\n\r\nthré\r\n"),
        ("no final newline", "one\n\nthré"),
        ("dossier été/-naïve [1].txt", "one\r\n\nthré\n"),
    ];
    for chapter in from(3) {
        let scene = chapter.scene();
        files.iter().for_each(|(name, content)| scene.write(name, content));
        let results = scene.results([together(files.map(|(name, _)| read(name)))]);
        assert_eq!(results, ["1\tone\n2\t\n3\tthré\n"; 4]);
    }
}

#[test]
fn read_gives_a_page_and_says_how_to_go_on() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "a\nb\nc\nd\n");
        scene.write("empty", "");
        scene.expect([
            (page("f", 2, 2), "2\tb\n3\tc\n[4 lines in all; read on with offset 4]"),
            (page("f", 4, u32::MAX.into()), "4\td\n"),
            (page("f", u32::MAX.into(), 1), "Error: `f` has 4 lines"),
            (read("empty"), "empty"),
        ]);
    }
}

#[test]
fn following_the_offsets_reads_every_line_of_a_long_file_once() {
    let lines: Vec<String> =
        (1..=400).map(|n| format!("{n}\t{}", "é".repeat(n % 90 + 40))).collect();
    let content: Vec<&str> = lines.iter().map(|line| line.split_once('\t').unwrap().1).collect();
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.write("long", content.join("\n"));
        let read_on = computed(|request| match request.last_result().split_once("with offset ") {
            Some((_, next)) => page("long", next.trim_end_matches(']').parse().unwrap(), 9999),
            None => say("That is all."),
        });
        scene.script([read("long"), read_on.forever()]);
        scene.launch(&["go"]).yolo().run().success();

        let pages = scene.model.last_request().results();
        assert!(pages.len() > 1);
        let seen = pages.iter().flat_map(|page| page.lines()).filter(|line| !line.starts_with('['));
        assert_eq!(seen.collect::<Vec<_>>(), lines);
    }
}

#[test]
fn what_is_not_a_text_file_is_refused_without_waiting() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.shell("mkfifo pipe; mkdir folder; ln -s loop loop");
        scene.write("binary", "a\0b");
        fs::File::create(scene.path("huge")).unwrap().set_len(33 << 20).unwrap();
        scene.expect([
            (read("pipe"), "not a regular file"),
            (write("pipe", "x"), "not a regular file"),
            (read("folder"), "folder"),
            (write("folder", "x"), "folder"),
            (read("binary"), "is binary"),
            (edit("binary", "a", "c"), "is binary"),
            (read("huge"), "32 MiB"),
            (read("loop"), "too many links"),
            (read("missing"), "does not exist"),
            (edit("missing", "a", "b"), "does not exist"),
            (write("binary/inside", "x"), "Error"),
            (read(""), "Error"),
            (write("a\0b", "x"), "Error"),
            (write(&"n".repeat(5000), "x"), "Error"),
        ]);
    }
}

#[test]
fn one_huge_line_is_cut_and_says_so() {
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.write("big", "你".repeat(1_700_000) + "\nnext\n");
        let result = scene.result(read("big"));
        assert_has(&result, "5100000 bytes");
        assert_has(&result, "2\tnext");
        assert!(result.len() < 3_000);
    }
}

#[test]
fn write_makes_folders_and_stores_exactly_what_it_is_given() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.results([together([write("a b/é/f.txt", "one\r\ntwo"), write("empty", "")])]);
        assert_eq!(scene.read("a b/é/f.txt"), "one\r\ntwo");
        assert_eq!(scene.read("empty"), "");
    }
}

#[test]
fn a_changed_file_keeps_its_mode_and_its_links_and_a_read_only_one_is_refused() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.shell("echo a | tee run locked; chmod 750 run; chmod 444 locked; ln -s run link");
        scene.expect([
            (edit("link", "a", "b"), "Edited"),
            (write("run", "c\n"), "Wrote"),
            (edit("locked", "a", "b"), "read-only"),
        ]);
        assert_eq!(fs::metadata(scene.path("run")).unwrap().permissions().mode() & 0o777, 0o750);
        assert!(scene.path("link").is_symlink());
        assert_eq!([scene.read("link"), scene.read("locked")], ["c\n", "a\n"]);
    }
}

#[test]
fn write_does_not_discard_a_change_that_the_model_has_not_seen() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "first\n");
        scene.expect([
            (read("f"), "first"),
            (bash("echo mine >> f"), "[exit code 0]"),
            (write("./f", "theirs\n"), "Read it again"),
            (edit("f", "first", "second"), "Edited"),
            (write("f", "theirs\n"), "Read it again"),
            (read("f"), "1\tsecond\n2\tmine"),
            (write("f", "both\n"), "Wrote"),
            (write("f", "both, again\n"), "Wrote"),
        ]);
    }
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
    for chapter in from(3) {
        let scene = chapter.scene();
        let old = format!("a\n{}", "x".repeat(300_000));
        scene.write("sub/f", &old);
        // A limit on the size of files stands in for a full disk.
        let launch = scene.launch(&[]).yolo().within("trap '' XFSZ; ulimit -f 200; exec \"$@\"");
        launch.expect([(edit("sub/f", "a", "b"), "was not written")]);
        assert!(scene.read("sub/f") == old);
        assert_eq!(fs::read_dir(scene.path("sub")).unwrap().count(), 1);
    }
}

#[test]
fn an_edit_keeps_every_byte_outside_its_match() {
    let cases: [(&[u8], &str, &str, &[u8]); 6] = [
        (b"\xef\xbb\xbfa\r\nb\r\nc\n", "a\nb", "a\nB", b"\xef\xbb\xbfa\r\nB\r\nc\n"),
        (b"x=1\ncaf\xe9\n", "x=1", "x=2", b"x=2\ncaf\xe9\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\r\nb\r\nc\r\n", "b\n", "", b"a\r\nc\r\n"),
        (b"a\r\nb\r\n", "a\r\nb", "b\r\na", b"b\r\na\r\n"),
        ("é.*\n".as_bytes(), "é.*", "è$1\\", "è$1\\\n".as_bytes()),
    ];
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.expect(cases.iter().enumerate().map(|(number, (before, old, new, _))| {
            scene.write(&number.to_string(), before);
            (edit(&number.to_string(), old, new), "Edited")
        }));
        for (number, (.., after)) in cases.iter().enumerate() {
            assert_eq!(fs::read(scene.path(number.to_string())).unwrap(), *after, "case {number}");
        }
    }
}

#[test]
fn an_edit_without_exactly_one_match_changes_nothing_and_says_why() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "port\naaa\nport\n");
        scene.expect([
            (edit("f", "", "x"), "old_text is empty"),
            (call("edit", json!({ "path": "f", "new_text": "x" })), "`old_text` is required"),
            (call("edit", json!({ "path": "f", "old_text": "aaa" })), "`new_text` is required"),
            (edit("f", "port", "x"), "more than once (lines 1, 3)"),
            (edit("f", "aa", "x"), "more than once"),
            (edit("f", "host", "x"), "not found"),
            (edit("f", "aaa", "aaa"), "the same"),
        ]);
        assert_eq!(scene.read("f"), "port\naaa\nport\n");
    }
}

#[test]
fn two_edits_in_one_reply_both_land_and_are_shown_as_diffs() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "one\ntwo\nthree\n");
        scene.script_calls([edit("f", "one", "1").and(edit("f", "three", "3"))]);
        let shown = scene.launch(&["go"]).yolo().run().success().stdout;
        assert_eq!(scene.read("f"), "1\ntwo\n3\n");
        assert_has(&shown, "-one\n  +1\n");
        assert_has(&shown, "-three\n  +3\n");
    }
}

#[test]
fn any_edit_changes_only_its_match() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = |pieces: &[&[u8]]| -> Vec<u8> {
        (0..random.usize(..6)).flat_map(|_| pieces[random.usize(..pieces.len())].to_vec()).collect()
    };
    let plain: [&[u8]; 6] = [b"a", b"b", b" ", b"\n", "é".as_bytes(), "è".as_bytes()];
    let messy = [&plain[..], &[b"\r\n", b"\r\n", b"\xe9", b"\xef\xbb\xbf", b"\r."]].concat();
    let cases: Vec<[Vec<u8>; 4]> = (0..150)
        .map(|_| {
            let (before, after) = (text(&messy), text(&messy));
            let is_utf8 = str::from_utf8(&before).is_ok() && str::from_utf8(&after).is_ok();
            let allowed = if is_utf8 { &plain[..] } else { &plain[..4] };
            let old = [text(allowed), b"@".to_vec(), text(allowed)].concat();
            [before, old, text(allowed), after]
        })
        .collect();
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let saved = |number: usize| {
        let [before, old, _, after] = &cases[number];
        [before, lossy(old).replace('\n', ["\n", "\r\n"][number % 2]).as_bytes(), after].concat()
    };
    let has_crlf = |file: &[u8]| lossy(file).contains("\r\n");
    let has_lf = |file: &[u8]| lossy(file).replace("\r\n", "").contains('\n');
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.expect(cases.iter().enumerate().map(|(number, [_, old, new, _])| {
            scene.write(&number.to_string(), saved(number));
            (edit(&number.to_string(), &lossy(old), &lossy(new)), "Edited")
        }));
        for (number, case @ [before, _, new, after]) in cases.iter().enumerate() {
            let file = fs::read(scene.path(number.to_string())).unwrap();
            let middle =
                file.strip_prefix(&before[..]).and_then(|rest| rest.strip_suffix(&after[..]));
            let middle = middle.map(|middle| lossy(middle).replace("\r\n", "\n"));
            assert_eq!(middle, Some(lossy(new)), "case {number}: {case:?} gave {file:?}");
            // No file gains a kind of line ending, unless it had none and gains LF.
            let was = saved(number);
            assert!(has_crlf(&was) || !has_crlf(&file), "case {number} gained CRLF");
            assert!(has_lf(&was) || !has_crlf(&was) || !has_lf(&file), "case {number} gained LF");
        }
    }
}

#[test]
fn write_does_not_save_bytes_that_read_could_not_show() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", b"caf\xe9\n");
        scene.expect([
            (read("f"), "caf\u{fffd}"),
            (read("f"), "[not UTF-8"),
            (write("f", "caf\u{fffd}\nmore\n"), "Use edit"),
            (write("f", "café\n"), "not UTF-8"),
            (edit("f", "caf", "thé"), "only ASCII"),
        ]);
        assert_eq!(fs::read(scene.path("f")).unwrap(), b"caf\xe9\n");
    }
}

#[test]
fn write_says_when_it_drops_line_endings_that_read_did_not_show() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "one\r\n");
        scene.expect([
            (write("f", "two\r\n"), "Wrote"),
            (write("f", "three\n"), "CRLF line endings are gone"),
            (write("f", "four\n"), "Wrote"),
        ]);
        assert_eq!(scene.model.last_request().results().concat().matches("CRLF").count(), 1);
    }
}

#[test]
fn write_makes_no_file_that_the_path_did_not_mean() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.expect([(write("~/marker", ""), "only a shell"), (write("new/", ""), "a folder")]);
        assert!(!scene.exists("~") && !scene.exists("new"));
    }
}

#[test]
fn a_changed_file_keeps_its_owner() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "a\n");
        if chown(scene.path("f"), Some(1234), Some(1234)).is_err() {
            return eprintln!("SKIPPED: only root can give a file away");
        }
        scene.expect([(edit("f", "a", "b"), "Edited")]);
        let file = fs::metadata(scene.path("f")).unwrap();
        assert_eq!((file.uid(), file.gid()), (1234, 1234));
    }
}

#[test]
fn a_file_that_was_read_in_part_is_not_replaced_until_the_rest_is_read() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "a\nb\nc\n");
        scene.write("wide", "x".repeat(5_000));
        scene.expect([
            (page("f", 1, 1), "1\ta"),
            (page("f", 3, 1), "3\tc"),
            (write("f", "A\n"), "only part of it. Read from line 2"),
            (page("f", 2, 2), "2\tb"),
            (write("f", "A\n"), "replace all 6 bytes"),
            (read("wide"), "[cut: "),
            (write("wide", "xxx"), "only part of it"),
        ]);
    }
}

#[test]
fn a_resumed_session_knows_what_was_read_only_in_part() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("f", "a\nb\n");
        scene.results([page("f", 1, 1)]);
        let results = scene.launch(&["--continue"]).yolo().results([write("f", "A\n")]);
        assert_has(&results[1], "only part of it");
    }
}

#[test]
fn the_hash_in_the_log_is_the_one_that_the_release_wrote() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("f", "more than eight bytes\n");
        scene.results([read("f")]);
        assert_eq!(scene.log().data("tool/result")[0]["seen"]["hash"], 6982054027151723647_u64);
    }
}

#[test]
fn a_mark_that_stands_for_other_text_is_not_saved_in_its_place() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("f", "key = real\n");
        scene.expect([
            (write("f", "key = [redacted MY_KEY]\n"), "would replace the real text"),
            (write("f", "key [cut: the line has 9000 bytes; use grep or bash]"), "would replace"),
            (write("f", "1\tkey = real\n"), "a line number would replace"),
            (
                write("copy", "key = [redacted MY_KEY]\n"),
                "now holds the mark [redacted MY_KEY] itself",
            ),
        ]);
        assert_eq!(scene.read("f"), "key = real\n");
    }
}

#[test]
fn an_edit_that_nearly_matches_is_refused_and_told_what_differs() {
    let content = "func f() {\n\tsay(“hello”)\n\treturn total \n}\n";
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", content);
        scene.expect([
            (edit("f", "    return total", "x"), "line 3 is indented by 1 tab(s) and 0 space(s)"),
            (edit("f", "say(\"hello\")", "x"), "line 2 has other quotes"),
            (edit("f", "return total\n}", "x"), "line 3 "),
            (edit("f", "func f() {\n\tsay(“bye”)", "x"), "line 2 has other text"),
            (edit("f", "1\tfunc f() {", "x"), "a line number and a tab"),
            (edit("f", "nothing like it", "x"), "copy the text exactly"),
            (edit("f", " \n \n", "x"), "not found"),
        ]);
        assert_eq!(scene.read("f"), content);
    }
}

#[test]
fn a_quoted_number_is_accepted_and_any_other_bad_call_is_told_all_the_parameters() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "a\nb\n");
        let foreign = json!({ "file_path": "f", "old_string": "a", "new_string": "c" });
        let quoted = call("read", json!({ "path": "f", "offset": "2" }));
        let results = scene.results([quoted, call("edit", foreign)]);
        assert_eq!(results[0], "2\tb\n");
        for name in ["path (string)", "old_text (string)", "new_text (string)"] {
            assert_has(&results[1], name);
        }
    }
}

#[test]
fn two_harnesses_in_one_folder_lose_no_edit() {
    for chapter in first_and_last(3) {
        let (scene, other) = (chapter.scene(), chapter.scene());
        let marks = |who: char| (0..40).map(move |number| format!("{who}{number};"));
        scene.write("f", marks('a').chain(marks('b')).collect::<String>());
        let gate = Gate::new();
        let running = [(&scene, 'a'), (&other, 'b')].map(|(side, who)| {
            let edits = marks(who).map(|mark| edit("f", &mark, &mark.to_uppercase()));
            side.script_calls([together(edits).held(&gate)]);
            side.launch(&["--cwd", scene.workspace.to_str().unwrap(), "go"]).yolo().spawn()
        });

        gate.wait_for(2);
        gate.open();

        for live in running {
            live.finish().success();
        }
        assert_eq!(scene.read("f"), marks('A').chain(marks('B')).collect::<String>());
    }
}
