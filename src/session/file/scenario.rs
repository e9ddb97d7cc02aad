//! Plays a scenario again, as a new branch, whenever its file is saved.

use tickscope_analysis::scenario::{Overrides, Scenario};
use tickscope_format::files::error::FileError;

use crate::{
    session::{
        context::SessionContext,
        error::CommandResult,
        notices::Topic,
        resimulation::{Plan, Resimulated, Resimulation},
    },
    watch::FileWatcher,
};

pub fn poll(
    watcher: &mut FileWatcher,
    cx: &mut SessionContext,
    resimulation: &mut Resimulation,
) -> CommandResult {
    let Some(text) = watcher.poll() else { return Ok(()) };
    cx.notices.clear(Topic::ScenarioFile);
    let path = watcher.path().to_owned();
    let scenario = Scenario::parse(&text?).map_err(|error| FileError::new(&path, error))?;
    if scenario.seed != cx.document.run.seed {
        return Err(FileError::new(&path, "its seed has changed, so open it again").into());
    }
    let name = "Scenario, saved again".into();
    let plan = Plan { name, topic: Some(Topic::ScenarioFile), ..Plan::default() };
    resimulation.start(cx, plan, move |replayer, _, progress| {
        let config = scenario.config.as_deref().unwrap_or(replayer.host.built_in_config);
        let mut branch = replayer.begin(config.into())?;
        let outcome = scenario.play(replayer, &mut branch, Overrides::default(), progress);
        let outcome = outcome.map_err(|cause| FileError::new(&path, cause))?;
        let failure =
            outcome.halt.map(|halt| halt.to_string()).or(outcome.failures.into_iter().next());
        Ok(Resimulated { branch, problem: failure.map(|it| format!("The scenario fails at {it}")) })
    })
}
