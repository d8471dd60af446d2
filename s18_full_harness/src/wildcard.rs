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
    let (mut next, mut item) = (0, 0);
    // Where `wanted` goes on after the latest star, and the first item that the star has not taken.
    let mut retry = None;
    while item < items.len() {
        if wanted.get(next) == Some(star) {
            next += 1;
            retry = Some((next, item));
        } else if wanted.get(next).is_some_and(|part| fits(part, &items[item])) {
            next += 1;
            item += 1;
        } else if let Some((after_star, untaken)) = retry {
            next = after_star;
            item = untaken + 1;
            retry = Some((next, item));
        } else {
            return false;
        }
    }
    wanted[next..].iter().all(|part| part == star)
}
