//! The runs that stay open between calls.

use std::sync::Arc;

use super::games::Build;
use crate::cli::{
    open::{OpenRun, Scope},
    output::Failure,
};

/// Older runs let their game's processes end.
const RUNS_WITH_WORKERS: usize = 3;

/// The one that was used last is last.
#[derive(Default)]
pub struct Runs(Vec<KeptRun>);

pub struct KeptRun {
    /// Its `path` is the run's name.
    pub open: OpenRun,
    pub build: Arc<Build>,
}

impl Runs {
    pub fn add(&mut self, open: OpenRun, build: Arc<Build>) -> &mut KeptRun {
        let path = format!("run{}", self.0.len() + 1).into();
        self.push(KeptRun { open: OpenRun { path, ..open }, build })
    }

    /// By default, the one that was used last.
    pub fn get(&mut self, name: Option<&str>) -> Result<&mut KeptRun, Failure> {
        let index = self.0.iter().rposition(|it| name.is_none_or(|name| it.name() == name));
        let index = index.ok_or_else(|| match self.0.len() {
            0 => Failure::input("no run is open; call `open` first"),
            _ => Failure::input(format!(
                "there is no such run; these are open: {}",
                Vec::from_iter(self.0.iter().map(KeptRun::name)).join(", ")
            )),
        })?;
        let run = self.0.remove(index);
        Ok(self.push(run))
    }

    /// As `get`, for work that runs the game.
    pub fn playable(&mut self, name: Option<&str>) -> Result<&mut KeptRun, Failure> {
        let run = self.get(name)?;
        match run.build.changed_source() {
            None => Ok(run),
            Some(source) => Err(Failure::input(format!(
                "{} has changed since {} was played; call `replay` to play its input under the new code",
                source.display(),
                run.name()
            ))),
        }
    }

    fn push(&mut self, run: KeptRun) -> &mut KeptRun {
        if let Some(old) = self.0.iter_mut().rev().nth(RUNS_WITH_WORKERS - 1) {
            let (OpenRun { path, run, coverage, .. }, hosts) = (old.open.clone(), &old.build.hosts);
            old.open = OpenRun::new(hosts, &path, run, coverage);
        }
        self.0.push_mut(run)
    }
}

impl KeptRun {
    pub fn name(&self) -> String {
        self.open.path.display().to_string()
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { hosts: &self.build.hosts, kept: Some(&self.open) }
    }
}
