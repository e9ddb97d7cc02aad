//! Where the selected part is drawn at the steps around the cursor.

use std::{collections::BTreeMap, time::Duration};

use tickscope_engine::sim::scene::Point;
use tickscope_format::{game::GameInfo, tree::Path};
use tickscope_run::{branch::StateId, replay::CONTINUE};

use crate::session::{context::SessionContext, error::CommandResult, jobs::JobSlot};

/// A trail reaches this far into the past and into the future.
const TRAIL_SECONDS: f64 = 1.5;

pub fn trail_steps(game: &GameInfo) -> usize {
    (TRAIL_SECONDS * f64::from(game.steps_per_second)).min(1000.0) as usize
}

/// By step. The position is `None` where no shape shows the part.
type Positions = BTreeMap<u64, (StateId, Option<Point>)>;

#[derive(Default)]
pub struct PartTrail {
    of: Option<Path>,
    positions: Positions,
    job: JobSlot<Positions>,
}

impl PartTrail {
    pub fn points(&self) -> impl Iterator<Item = (u64, Point)> {
        self.positions.iter().filter_map(|(&step, &(_, point))| Some((step, point?)))
    }

    /// Reads only the steps that have come into reach, so that play costs one scene for each step.
    pub(super) fn update(&mut self, cx: &SessionContext) -> CommandResult {
        let (document, branch) = (&cx.document, cx.document.branch());
        if self.of != document.selected_part {
            *self = Self { of: document.selected_part.clone(), ..Self::default() };
        }
        let Some(path) = &self.of else { return Ok(()) };
        self.positions.extend(self.job.poll(Duration::ZERO)?.unwrap_or_default());

        let (here, reach) = (document.step(), trail_steps(&branch.info) as u64);
        let steps = here.saturating_sub(reach)..=(here + reach).min(branch.lanes.steps());
        let id_at = |step: u64| branch.state_id(branch.lanes.exec_of(step));
        self.positions.retain(|step, (id, _)| steps.contains(step) && *id == id_at(*step));
        let missing = steps.filter(|step| !self.positions.contains_key(step));
        let mut found: Positions = missing.map(|step| (step, (id_at(step), None))).collect();
        if found.is_empty() || self.job.is_running() || cx.is_seeking() {
            return Ok(());
        }
        let (path, branch, mut sources) = (path.to_string(), branch.clone(), cx.sources.clone());
        // It restarts with every move of the cursor, so a progress bar would flicker.
        self.job.start(&cx.jobs.unlisted(), "Drawing a trail", move |progress| {
            let execs: Vec<_> = found.keys().map(|&step| branch.lanes.exec_of(step)).collect();
            // The scene reports a state that cannot be read or drawn. Here it is only a gap.
            if let Ok(source) = sources.of(&branch) {
                _ = source.scan(&branch, &mut execs.into_iter(), progress, &mut |exec, state| {
                    let Some(state) = state else { return CONTINUE };
                    let position = state.scene(state, 1.0)?.position_of(&path);
                    found.insert(
                        branch.lanes.exec(exec).step.into(),
                        (branch.state_id(exec), position),
                    );
                    CONTINUE
                });
            }
            found
        });
        Ok(())
    }
}
