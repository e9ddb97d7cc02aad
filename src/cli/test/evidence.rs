//! The recording and the picture that a failed test leaves.

use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
};

use tickscope_analysis::suite::{CACHE_MARK, FailedTest};
use tickscope_external::GameCommand;
use tickscope_format::files::error::FileError;
use tickscope_run::{file_kind::file_stem_for, job::Progress, recording};

use crate::ui::{Clip, shell_command};

/// The first line that every tool knows such a file by.
const CACHE_SIGNATURE: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct Evidence {
    pub recording: PathBuf,
    pub picture: PathBuf,
}

impl Evidence {
    /// For each test, with names that differ even where case does not count.
    pub fn for_each(tests: &[PathBuf], folder: &Path) -> Vec<Self> {
        let mut taken = HashSet::new();
        let of = |test: &PathBuf| {
            let stem = file_stem_for(&test.file_stem().unwrap_or_default().to_string_lossy());
            let numbered = (2..).map(|number| format!("{stem}-{number}"));
            let mut names = [stem.clone()].into_iter().chain(numbered);
            let name = names.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
            let [recording, picture] =
                ["tick", "png"].map(|it| folder.join(format!("{name}.failed.{it}")));
            Self { recording, picture }
        };
        tests.iter().map(of).collect()
    }

    /// What an earlier failure left would pass for this one's.
    pub fn remove(&self) {
        [&self.recording, &self.picture].iter().for_each(|file| _ = fs::remove_file(file));
    }

    /// Returns the lines that say where it is, and how to open it.
    pub fn save(
        &self,
        failed: &mut FailedTest,
        game: Option<&GameCommand>,
        progress: &Progress,
    ) -> Result<[String; 2], FileError> {
        make_folder(self.recording.parent().expect("it is in a folder"))?;
        let FailedTest { run, sources, step, .. } = failed;
        sources.store_for_saving(run.branch_mut(), progress);
        recording::save(run, &self.recording, progress)?;
        let (branch, exec) = (run.branch(), run.branch().lanes.exec_of(*step));
        let drawn =
            Clip::exact(branch.clone(), sources.clone()).save_png(exec, &self.picture, progress);
        let picture = drawn.map_or_else(
            |error| format!("No picture: {}", error.cause),
            |()| format!("Picture: {}", self.picture.display()),
        );

        let game = game.filter(|_| branch.info.is_external());
        Ok([picture, format!("To see it: {}", command_to_open(&self.recording, *step, game))])
    }
}

/// As a shell takes it.
pub fn command_to_open(file: &Path, step: u64, game: Option<&GameCommand>) -> String {
    let program = env::args_os().next().unwrap_or_default();
    shell_command(vec![program, file.into(), "--step".into(), step.to_string().into()], game)
}

/// A new folder is marked, so that git and the search for tests leave it out.
fn make_folder(folder: &Path) -> Result<(), FileError> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join(CACHE_MARK), CACHE_SIGNATURE))
        .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
        .map_err(|error| FileError::from_io(folder, &error))
}
