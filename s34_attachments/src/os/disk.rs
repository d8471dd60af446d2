//! Reads and writes real files, so that a failure damages nothing.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, thread};

use crate::os::walk;

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_LINKS: u32 = 40;

/// The real location of an absolute path, whose last parts need not exist yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    'again: for _ in 0..MAX_LINKS {
        let mut real = PathBuf::new();
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                real.pop();
            } else if let Ok(target) = fs::read_link(real.join(part)) {
                path = real.join(target).join(parts.as_path());
                continue 'again;
            } else {
                real.push(part);
            }
        }
        return Ok(real);
    }
    Err(io::Error::other("it leads through too many links"))
}

/// Gives `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(file) if file.is_dir() => Err(io::Error::other("it is a folder")),
        // Open only a regular file, since opening a named pipe waits for ever.
        Ok(file) if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(file) if file.len() > MAX_FILE_BYTES => Err(io::Error::other("it is over 32 MiB")),
        Ok(_) => fs::read(path).map(Some),
    }
}

/// Writes a temporary file and renames it, so a crash or a full disk leaves the old file whole.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let old = fs::metadata(path).ok();
    let permissions = old.as_ref().map(fs::Metadata::permissions);
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let number = WRITES.fetch_add(1, Ordering::Relaxed);
    let temporary = path.with_file_name(format!(".harness-{}-{number}.tmp", std::process::id()));
    let mut file = File::create_new(&temporary)?;
    // Keep the file's owner, even when we run as root, as in a container.
    let _ = old.map(|old| fchown(&file, Some(old.uid()), Some(old.gid())));
    permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&temporary, path))
        .inspect_err(|_| _ = fs::remove_file(&temporary))
}

/// Keeps other harnesses from changing the files in the folder of `path`, until the result is dropped.
pub fn lock_beside(path: &Path) -> io::Result<Option<File>> {
    // A folder that is not there holds nothing to lose.
    let Some(Ok(folder)) = path.parent().filter(|folder| folder.is_dir()).map(File::open) else {
        return Ok(None);
    };
    for _ in 0..5_000 {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(2)),
            // Some network file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(Some(folder)),
        }
    }
    Err(io::Error::other("another program keeps its folder locked"))
}

/// Makes a folder that only its owner can open, unless it exists.
pub fn create_private(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Where the harness keeps what is the user's own, out of every workspace's way.
pub fn user_folder() -> PathBuf {
    let named = |name: &str| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let config = named("XDG_CONFIG_HOME").filter(|path| path.is_absolute());
    let config = config.unwrap_or(user_home().join(".config"));
    let folder = named("HARNESS_HOME").unwrap_or(config.join("harness"));
    // A shell leaves a quoted `~` as it is, and a repository can hold a folder of that name.
    let folder = folder.strip_prefix("~").map_or(folder.clone(), |rest| user_home().join(rest));
    std::path::absolute(&folder).unwrap_or(folder)
}

/// The real path of `~`.
pub fn user_home() -> PathBuf {
    let home = env::home_dir().unwrap_or("/".into());
    home.canonicalize().unwrap_or(home)
}

/// Like `starts_with`, on a file system that may take `A` for `a`.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let mut parts = path.iter();
    folder.iter().all(|wanted| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(wanted)))
}

/// The mode bit that tells a placeholder from a folder that somebody else made.
pub const STICKY: u32 = 0o1000;

/// Whether it is an empty folder that was made only to mount something on.
pub fn is_placeholder(path: &Path) -> bool {
    let is_marked = fs::symlink_metadata(path)
        .is_ok_and(|folder| folder.is_dir() && folder.mode() & STICKY != 0);
    is_marked && walk::entries(path).is_empty()
}
