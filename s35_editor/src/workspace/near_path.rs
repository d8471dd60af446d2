//! Names the file or folder that a missing path looks like. It never uses that one instead.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::os::lookalike;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

impl Workspace {
    pub fn advice_on_missing(&self, path: &str) -> String {
        match self.near_path(Path::new(path)) {
            Some(near) => format!("`{near}` does. Copy its name exactly."),
            None => "Find files with glob.".into(),
        }
    }

    /// A second folder that looks like the first would split the project without anyone noticing.
    pub fn check_no_twin_folder(&self, path: &str) -> Result<(), String> {
        let Some(near) =
            Path::new(path).ancestors().skip(1).find_map(|folder| self.near_path(folder))
        else {
            return Ok(());
        };
        let remedy = "Copy that name exactly, or make the new folder with bash first.";
        Err(format!(
            "`{path}` was not written: its folder is new, and looks like `{near}`. {remedy}"
        ))
    }

    /// What exists in the place of `path`, if that does not.
    pub fn near_path(&self, path: &Path) -> Option<String> {
        let mut near = PathBuf::new();
        for part in path {
            let folder = self.root.join(&near);
            let exists = folder.join(part).symlink_metadata().is_ok();
            near.push(if exists {
                part.into()
            } else {
                lookalike_in(&folder, &part.to_string_lossy())?
            });
        }
        let name = near.display().to_string();
        (near != path && self.locate(&name, Access::Looks).is_ok()).then_some(name)
    }
}

fn lookalike_in(folder: &Path, name: &str) -> Option<OsString> {
    let wanted = lookalike::fold(name);
    let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    names.filter(|other| lookalike::fold(&other.to_string_lossy()) == wanted).min()
}
