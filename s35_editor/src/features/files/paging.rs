//! Shows a text a page at a time, with numbered lines, and says where to read on.

use crate::os::text;
use crate::secrets::finder::Finder;

const MAX_LINE_BYTES: usize = 2_000;

pub struct Page {
    pub text: String,
    /// The first line, from the page's start on, that it does not show whole.
    pub stops_at: Option<usize>,
}

/// Up to `count` lines from line `first`, within `max_bytes`. An error says that there are fewer.
pub fn page(
    bytes: &[u8],
    first: usize,
    count: usize,
    max_bytes: usize,
    secrets: &Finder,
) -> Result<Page, String> {
    // Leaves room for the note that says how to read on.
    let max_bytes = max_bytes - (max_bytes / 4).min(1_000);
    // However small the page, one line fits.
    let line_bytes = MAX_LINE_BYTES.min(max_bytes.saturating_sub(100));
    let content = String::from_utf8_lossy(bytes);
    let lines = content.trim_start_matches('\u{feff}').lines();
    let total = lines.clone().count();
    if first > total.max(1) {
        return Err(format!("has {total} lines. Give a smaller offset."));
    }
    let mut page = String::new();
    let mut next = first;
    let mut stops_at = None;
    for line in lines.skip(first - 1).take(count) {
        // Redact before the cut, since a secret that is cut in two cannot be recognised.
        let line = &secrets.redact(line.into());
        let mut shown = format!("{next}\t{}", text::head(line, line_bytes));
        if line.len() > line_bytes {
            shown += &format!(" [cut: the line has {} bytes; use grep or bash]", line.len());
            stops_at.get_or_insert(next);
        }
        if page.len() + shown.len() > max_bytes {
            break;
        }
        page += &(shown + "\n");
        next += 1;
    }
    if str::from_utf8(bytes).is_err() {
        page += "[not UTF-8: bytes of another encoding are shown wrongly, or as \u{fffd}. ";
        page += "`iconv -f ENCODING -t UTF-8` converts it, as from GBK or CP1252]\n";
    }
    if total == 0 {
        page += "[the file is empty]";
    } else if next <= total {
        page += &format!("[{total} lines in all; read on with offset {next}]");
        stops_at.get_or_insert(next);
    }
    Ok(Page { text: page, stops_at })
}
