//! Matches a path against a pattern with `*`, `?` and `**`.

use std::path::Path;

pub fn matches(pattern: &str, path: &Path) -> bool {
    let path = path.to_string_lossy();
    let [mut wanted, names] =
        [pattern, &path].map(|text| text.split_terminator('/').collect::<Vec<_>>());
    // As in git, a plain name stands for all that is under it.
    if !pattern.contains(['*', '?']) {
        wanted.push("**");
    }
    sequence(&wanted, &names, &"**", |wanted, name| {
        let [wanted, name] = [wanted, name].map(|text| text.chars().collect::<Vec<_>>());
        sequence(&wanted, &name, &'*', |wanted, letter| *wanted == '?' || wanted == letter)
    })
}

/// `star` stands for any run of items. Going back only to the latest star keeps this quick.
fn sequence<T: PartialEq>(wanted: &[T], items: &[T], star: &T, fits: fn(&T, &T) -> bool) -> bool {
    let (mut next, mut item, mut retry) = (0, 0, None);
    while item < items.len() {
        match (wanted.get(next), retry) {
            (Some(part), _) if part == star => (next, retry) = (next + 1, Some((next + 1, item))),
            (Some(part), _) if fits(part, &items[item]) => (next, item) = (next + 1, item + 1),
            (_, Some((after_star, from))) => {
                (next, item, retry) = (after_star, from + 1, Some((after_star, from + 1)));
            }
            (_, None) => return false,
        }
    }
    wanted[next..].iter().all(|part| part == star)
}
