//! What `bisect` asks of git.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::cli::output::Failure;

/// In a hook, these would lead every command back to the person's checkout.
pub const LOCATION_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The top folder of a checkout.
#[derive(Clone)]
pub struct Checkout(pub PathBuf);

impl Checkout {
    /// Also returns where `path` is in it. A program that is not built need not exist.
    pub fn around(path: &Path) -> Result<(Self, PathBuf), Failure> {
        let whole = std::path::absolute(path).map_err(Failure::input)?;
        let folder = whole.ancestors().find(|it| it.is_dir()).unwrap_or(&whole);
        let places = Self(folder.into()).run(&["rev-parse", "--show-toplevel", "--show-prefix"]);
        let places = places.map_err(|cause| match cause.contains("not a git") {
            true => Failure::input(format!("{} is in no git repository", path.display())),
            false => Failure::Input(cause),
        })?;
        let (top, prefix) = places.split_once('\n').unwrap_or((&places, ""));
        let rest = whole.strip_prefix(folder).expect("it is an ancestor");
        Ok((Self(top.into()), Path::new(prefix).join(rest)))
    }

    pub fn commit_named(&self, flag: &str, name: &str) -> Result<String, Failure> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .map_err(|_| {
                Failure::input(format!("{flag} {name}: {} has no such commit", self.0.display()))
            })
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", older, newer]).is_ok()
    }

    /// The commits that may be the first bad one. The first divides them best.
    pub fn suspects(&self, bad: &str, good: &[String]) -> Result<Vec<String>, String> {
        let mut arguments = vec!["rev-list", "--bisect-all", bad, "--not"];
        arguments.extend(good.iter().map(String::as_str));
        let lines = self.run(&arguments)?;
        Ok(lines.lines().filter_map(|it| it.split(' ').next()).map(String::from).collect())
    }

    /// Its short name and its subject.
    pub fn title_of(&self, commit: &str) -> Result<String, String> {
        self.run(&["show", "--no-patch", "--no-show-signature", "--format=%h %s", commit])
    }

    /// What it prints. The person's hooks are meant for their own checkout, so none runs.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let mut git = Command::new("git");
        git.args(["-c", "core.hooksPath=/dev/null"]).args(arguments).current_dir(&self.0);
        LOCATION_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
        let output = git.env("LC_ALL", "C").stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("cannot start git: {error}"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(format!("git {}: {}", arguments[0], text(&output.stderr))),
        }
    }
}
