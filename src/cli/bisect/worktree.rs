//! A temporary checkout, in which each commit is built and played.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use tempfile::TempDir;
use tickscope_external::worker::Guardian;
use tickscope_run::job::Progress;

use super::git::{Checkout, LOCATION_VARIABLES};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Dropping it ends its processes, deletes it, and takes it off the repository's list.
pub struct Worktree<'a> {
    pub checkout: Checkout,
    origin: &'a Checkout,
    guardian: Option<Guardian>,
    folder: TempDir,
    progress: &'a Progress,
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> Worktree<'a> {
    pub fn of(origin: &'a Checkout, commit: &str, progress: &'a Progress) -> Result<Self, String> {
        let cannot = |error| format!("cannot make a temporary folder: {error}");
        let folder = TempDir::with_prefix("tickscope-bisect-").map_err(cannot)?;
        // A game may be called after its folder.
        let top = folder.path().join("checkout").join(origin.0.file_name().unwrap_or_default());
        origin.run(&[
            "worktree",
            "add",
            "--detach",
            "--no-checkout",
            &top.to_string_lossy(),
            commit,
        ])?;
        let mut worktree =
            Self { checkout: Checkout(top), origin, guardian: None, folder, progress };
        // Its entry in the repository's list goes too, also if this process is killed.
        let entry = PathBuf::from(worktree.checkout.run(&["rev-parse", "--absolute-git-dir"])?);
        let is_entry = entry.parent().is_some_and(|it| it.ends_with("worktrees"));
        let folders = [Some(worktree.folder.path()), is_entry.then_some(&*entry)];
        let guardian = Guardian::of(&Vec::from_iter(folders.into_iter().flatten()));
        worktree.guardian = Some(guardian.map_err(cannot)?);
        Ok(worktree)
    }

    /// A place outside the checkout, which goes when that does.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Ignored files are kept only for a build, which knows when they are stale.
    pub fn check_out(&self, commit: &str, keeps_ignored: bool) -> Result<(), String> {
        self.checkout.run(&["checkout", "--quiet", "--force", "--detach", commit])?;
        self.checkout.run(&["clean", if keeps_ignored { "-ffdq" } else { "-ffdqx" }]).map(drop)
    }

    /// Runs it at the top of the checkout. The inner error says that it did not start.
    pub fn run(&self, mut command: Command) -> Result<Result<Finished, String>, String> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|it| self.scratch(it));
        let create =
            |path| File::create(path).map_err(|error| format!("cannot keep its output: {error}"));
        command.stdin(Stdio::null()).stdout(create(&stdout)?).stderr(create(&stderr)?);
        LOCATION_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        // Cargo would build over the person's own programs.
        command.env_remove("CARGO_TARGET_DIR");
        let guardian = self.guardian.as_ref().expect("only a drop takes it");
        let mut child = match guardian.spawn(command.current_dir(&self.checkout.0)) {
            Ok(child) => child,
            Err(error) => return Ok(Err(error.to_string())),
        };
        let status = loop {
            if self.progress.is_stopping() {
                return Err("stopped".into());
            }
            match child.try_wait().map_err(|error| error.to_string())? {
                Some(status) => break status,
                None => thread::sleep(POLL_INTERVAL),
            }
        };
        let [stdout, stderr] = [stdout, stderr]
            .map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned());
        Ok(Ok(Finished { status, stdout, stderr }))
    }
}

impl Drop for Worktree<'_> {
    fn drop(&mut self) {
        // It ends the processes, which could otherwise write here again.
        self.guardian = None;
        _ = fs::remove_dir_all(&self.checkout.0);
        _ = self.origin.run(&[
            "worktree",
            "remove",
            "--force",
            "--force",
            &self.checkout.0.to_string_lossy(),
        ]);
    }
}
