//! Gives a reader of the site the code: a git bundle beside the pages, and the address to clone.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::edition::Edition;
use crate::{Result, course};

pub const PAGE: &str = "get-the-code.md";
const FOLDER: &str = "learn-agent-harness";
const BUNDLE: &str = "learn-agent-harness.bundle";
/// A remote elsewhere may be a path or a private server, which a published page must not name.
const PUBLIC_HOSTS: [&str; 4] = ["github.com", "gitlab.com", "codeberg.org", "gitee.com"];

pub struct Download {
    megabytes: u64,
    clone_address: Option<String>,
}

impl Download {
    /// Writes the bundle into `pages`, which become the top of the site.
    pub fn prepare(root: &Path, pages: &Path) -> Result<Download> {
        fs::create_dir_all(pages)?;
        write_bundle(root, &pages.join(BUNDLE))?;
        let remote =
            Command::new("git").current_dir(root).args(["config", "remote.origin.url"]).output()?;
        Ok(Download {
            megabytes: fs::metadata(pages.join(BUNDLE))?.len().div_ceil(1_000_000),
            clone_address: public_address(String::from_utf8_lossy(&remote.stdout).trim()),
        })
    }

    /// The page that offers it.
    pub fn page(&self, edition: Edition) -> String {
        let labels = edition.labels();
        let mut page = format!("# {}\n\n", labels.get_the_code);
        if let Some(address) = &self.clone_address {
            page += &labels.how_to_clone.replace("{commands}", &commands_to_clone(address));
            page += "\n\n";
        }
        let link = format!("<a href=\"{}{BUNDLE}\" download>{BUNDLE}</a>", edition.up());
        page += &labels
            .how_to_download
            .replace("{link}", &link)
            .replace("{megabytes}", &self.megabytes.to_string())
            .replace("{commands}", &commands_to_clone(BUNDLE));
        page
    }
}

fn commands_to_clone(source: &str) -> String {
    let name = source.rsplit('/').next().unwrap_or(source);
    let folder = name.trim_end_matches(".git").trim_end_matches(".bundle");
    format!("```sh\ngit clone {source}\ncd {folder}\n```")
}

/// The address at which anyone can clone a remote, without the user's name or token.
fn public_address(remote: &str) -> Option<String> {
    let rest = remote.split_once("://").map_or(remote, |(_scheme, rest)| rest);
    let rest = rest.rsplit_once('@').map_or(rest, |(_user, rest)| rest);
    let (host, path) = rest.trim_end_matches('/').split_once([':', '/'])?;
    PUBLIC_HOSTS.contains(&host).then(|| format!("https://{host}/{path}"))
}

/// One commit of the files as they are now. It is a repository because the exercises use git.
fn write_bundle(root: &Path, bundle: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.current_dir(root).env("GIT_DIR", scratch.path()).env("GIT_WORK_TREE", root);
        // The user's settings could sign the commit, run hooks or change line ends.
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(["-c", &format!("user.name={FOLDER}"), "-c", "user.email="]).args(arguments);
        command
    };
    course::output_of(&mut git(&["init", "--quiet", "--initial-branch=main"]))?;

    // In a clone, a file that git does not track may be private.
    let names = if root.join(".git").exists() {
        course::output_of(Command::new("git").current_dir(root).args(["ls-files", "-z"]))?
    } else {
        course::output_of(&mut git(&["ls-files", "-z", "--others", "--exclude-standard"]))?
    };
    let list = scratch.path().join("names");
    fs::write(&list, names)?;
    let mut add = git(&["update-index", "--add", "--remove", "-z", "--stdin"]);
    course::output_of(add.stdin(File::open(list)?))?;
    course::output_of(&mut git(&["commit", "--quiet", "--message", FOLDER]))?;
    course::output_of(git(&["bundle", "create", "--quiet"]).arg(bundle).args(["HEAD", "main"]))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_remote_is_named_and_never_its_token() {
        for remote in [
            "https://github.com/a/b.git",
            "https://me:token@github.com/a/b.git",
            "git@github.com:a/b.git",
            "ssh://git@github.com/a/b.git",
        ] {
            assert_eq!(public_address(remote).as_deref(), Some("https://github.com/a/b.git"));
        }
        for remote in ["", "/home/me/b", "../b", "file:///b", "git@office.example:a/b.git"] {
            assert_eq!(public_address(remote), None);
        }
    }

    #[test]
    fn the_bundle_leaves_out_what_is_ignored_or_untracked() -> Result<()> {
        let (root, pages) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let git = |folder: &Path, arguments: &[&str]| {
            course::output_of(Command::new("git").current_dir(folder).args(arguments))
        };
        let files_in_bundle = |clone: &str| {
            git(pages.path(), &["clone", "--quiet", "learn-agent-harness.bundle", clone])?;
            git(&pages.path().join(clone), &["ls-files"])
        };
        for name in [".gitignore", ".env", "main.rs", "notes"] {
            fs::write(root.path().join(name), ".env\n")?;
        }
        Download::prepare(root.path(), pages.path())?;
        assert_eq!(files_in_bundle("of-a-folder")?, ".gitignore\nmain.rs\nnotes\n");

        git(root.path(), &["init", "--quiet"])?;
        git(root.path(), &["add", "main.rs"])?;
        git(root.path(), &["remote", "add", "origin", "git@github.com:a/b.git"])?;
        let page = Download::prepare(root.path(), pages.path())?.page(Edition::English);
        assert_eq!(files_in_bundle("of-a-clone")?, "main.rs\n");
        assert!(page.contains("git clone https://github.com/a/b.git\ncd b\n"), "{page}");
        Ok(())
    }
}
