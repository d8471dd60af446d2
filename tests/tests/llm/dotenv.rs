//! `.env`, as people write it and as their editors save it.

use std::collections::BTreeMap;
use std::{fs, io};

use fastrand::Rng;
use harness_llm::dotenv::{self, DotEnv};

use crate::support::variables;

fn read(bytes: impl AsRef<[u8]>) -> io::Result<DotEnv> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, bytes)?;
    dotenv::read(file.path())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for saved in [
        &b"A=1\nB=two words\n"[..],
        b"A=1\nB=two words",
        b"\xef\xbb\xbfA=1\r\nB=two words\r\n",
        b"A=1\rB=two words\r",
        b"\n\n  # A comment, in Latin-1: caf\xe9\n\tA = 1  \n\nB=\ttwo words\t# why\n",
        b"export A=\"1\"\nexport\tB='two words' # it's quoted\n",
        b"A=0\nBARE\nexport BARE\nA=1\nB=two words\n#B=3",
    ] {
        let file = read(saved).unwrap();
        assert_eq!(file.values, variables(&[("A", "1"), ("B", "two words")]), "{saved:?}");
        assert_eq!(file.bad_lines, [0; 0], "{saved:?}");
    }
}

#[test]
fn a_value_is_taken_literally_but_for_quotes_and_comments() {
    for (written, meant) in [
        ("a=b==", "a=b=="),
        ("a#b", "a#b"),
        (" # note", ""),
        ("$HOME ${HOME} $(id)", "$HOME ${HOME} $(id)"),
        ("it's", "it's"),
        (r"C:\new", r"C:\new"),
        (r#"" a # b ""#, " a # b "),
        (r#""a\n\t\"\\\d""#, "a\n\t\"\\\\d"),
        (r"'a\n\'b'", r"a\n'b"),
        ("\"one\r\nB=two\"", "one\nB=two"),
    ] {
        let file = dotenv::parse(&format!("A={written}\n"));
        assert_eq!(file.values, variables(&[("A", meant)]), "{written}");
    }
}

#[test]
fn a_bad_line_is_reported_by_number_and_spoils_no_other() {
    let file = dotenv::parse("A='1\n2'\ntwo words\nB=\"unclosed\nC=\"3\"\n=4\nD='5' 6\nE=7");
    assert_eq!(file.values, variables(&[("A", "1\n2"), ("C", "3"), ("E", "7")]));
    assert_eq!(file.bad_lines, [3, 4, 6, 7]);
}

#[test]
fn no_file_or_a_folder_is_empty_and_utf16_or_a_huge_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join(".env")] {
        assert!(dotenv::read(path).unwrap().values.is_empty());
    }
    assert!(read(b"\xff\xfeA\0=\x001\0").err().unwrap().to_string().contains("not UTF-8"));
    assert!(read(vec![b'#'; (1 << 20) + 1]).err().unwrap().to_string().contains("1 MiB"));
}

fn awkward_text(rng: &mut Rng) -> String {
    let pieces = ["a", "n", "é", "🦀", " ", "\t", "\n", "#", "=", "\"", "'", "\\", "$", "export "];
    (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn any_quoted_value_reads_back_as_it_was() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..500 {
        let (mut text, mut values) = (String::new(), BTreeMap::new());
        for name in ["A", "b_2", "C"] {
            let (value, quote) = (awkward_text(&mut rng), if rng.bool() { "\"" } else { "'" });
            let escaped = value.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
            let before = ["", "export ", "\n  ", "# A='\n"][rng.usize(..4)];
            let after = ["", " ", " # \"why'"][rng.usize(..3)];
            text += &format!("{before}{name}={quote}{escaped}{quote}{after}\n");
            values.insert(name.to_string(), value);
        }
        let text = text.replace('\n', ["\n", "\r\n", "\r"][rng.usize(..3)]);
        assert_eq!(dotenv::parse(&text).values, values, "{text:?}");
    }
}

#[test]
fn arbitrary_text_never_panics_or_spoils_the_line_after_it() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..2000 {
        let text = format!("{}={}\nLAST=1", awkward_text(&mut rng), awkward_text(&mut rng));
        let file = dotenv::parse(&text);
        assert_eq!(file.values.get("LAST").map(String::as_str), Some("1"), "{text:?}");
        assert!(file.bad_lines.iter().all(|number| *number < text.lines().count()), "{text:?}");
    }
}
