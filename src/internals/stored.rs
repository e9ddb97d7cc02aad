//! Reads a recording without its game.

use std::{error::Error, path::Path};

use tickscope_run::{fields::scan_fields, job::Progress, recording, run::Run, source::Sources};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A run, and the source of its stored states.
pub struct StoredRun {
    run: Run,
    sources: Sources,
}

impl StoredRun {
    /// Reads the file.
    pub fn open(path: &Path) -> Outcome<Self> {
        let run = recording::open(path, &Progress::default())?.run;
        Ok(Self { sources: Sources::new(&[], run.seed, run.branch(), 0), run })
    }

    /// Builds the tree of a step.
    pub fn seek(&mut self, step: u64) -> Outcome<()> {
        let branch = self.run.branch();
        self.sources.of(branch)?.tree(branch, step, &Progress::default())?;
        Ok(())
    }

    /// The value of one field at every step.
    pub fn plot(&self, path: &str) -> Outcome<Vec<f64>> {
        let mut values = Vec::new();
        scan_fields(self.run.branch(), &[path.parse()?], &Progress::default(), |_, _, number| {
            values.extend(number);
        })?;
        Ok(values)
    }
}
