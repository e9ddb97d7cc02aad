//! What is being compared and how, and the result.

use std::{sync::Arc, time::Duration};

use super::{
    entrant::{Question, Reading, Source, Stamp},
    exporting::Sitting,
    follower::Follower,
    ghosts::Ghosts,
    rival::Rival,
    study::{Setup, Study},
};
use crate::{
    analysis::compare::{CompareError, Runner},
    files::error::FileError,
    history::job::{Job, Progress, Wake},
    ui::{
        app::App,
        layout::{Pane, Workspace},
        session::{Handled, Session},
    },
};

/// All that a study depends on: the count of choices, the runs that change, and the setup.
type Inputs = (u64, [Option<(String, Stamp)>; 2], Setup);

#[derive(Default)]
pub struct Bench {
    pub(super) slots: [Slot; 2],
    /// Goes up whenever other runs or laps are chosen.
    pub(super) choices: u64,
    pub(super) setup: Setup,
    pub(super) outcome: Option<Result<Arc<Study>, CompareError>>,
    /// On the study's axis.
    pub(super) cursor: f64,
    pub(super) second_cursor: Option<f64>,
    /// Distances.
    pub(super) marks: Vec<f64>,
    pub(super) ghosts: Ghosts,
    pub(super) rival: Rival,
    pub(super) sitting: Option<Sitting>,
    /// The baseline at the time that an automatic comparison was held still for debugging.
    pub(super) frozen_with: Option<(String, Stamp)>,
    /// Which of the open run's steps the cursor last went to.
    followed_step: Option<u64>,
    studying: Follower<Inputs, Option<Result<Study, CompareError>>>,
}

/// The place of A or of B.
#[derive(Default)]
pub(super) struct Slot {
    pub chosen: Option<Source>,
    pub question: Option<Arc<Question>>,
    pub reading: Option<Job<Result<Reading, String>>>,
}

impl Slot {
    pub fn is_empty(&self) -> bool {
        self.chosen.is_none() && self.question.is_none() && self.reading.is_none()
    }
}

impl Bench {
    pub fn study(&self) -> Result<&Arc<Study>, &'static str> {
        let study = self.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        study.ok_or("Choose two runs to compare first.")
    }

    /// With nothing chosen, the baseline is compared with the current branch.
    pub(super) fn source(&self, runner: Runner, session: &Session) -> Option<Source> {
        let source =
            match &self.slots[runner.index()].chosen {
                None if self.is_automatic() && session.baseline.is_some() => {
                    if runner == Runner::A { Source::Baseline } else { Source::Live }
                }
                chosen => chosen.clone()?,
            };
        (!matches!(source, Source::Baseline) || session.baseline.is_some()).then_some(source)
    }

    /// Whether the open run, as it changes, is one of the two.
    pub fn follows(&self, session: &Session) -> bool {
        Runner::BOTH.into_iter().any(|it| matches!(self.source(it, session), Some(Source::Live)))
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.slots.iter().all(Slot::is_empty)
    }

    pub fn work(&self) -> Option<(&'static str, f32)> {
        let reading = self.slots.iter().find_map(|slot| slot.reading.as_ref());
        let others = [
            ("Comparing", self.studying.is_working() || self.rival.is_working()),
            ("Replaying", self.ghosts.is_seeking()),
        ];
        let other = others.into_iter().find_map(|(name, is_on)| is_on.then_some((name, 0.0)));
        reading.map(|job| ("Loading a run", job.fraction())).or(other)
    }

    pub fn cancel_work(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.reading = None);
        self.studying.cancel();
        self.rival.cancel();
    }

    /// What keeps the chosen runs from being compared until a person steps in.
    pub fn obstacle(&self) -> Option<String> {
        let mut questions = self.slots.iter().filter_map(|slot| slot.question.as_ref());
        let unclear = questions.find_map(|asked| {
            Some(FileError::new(&asked.path, asked.problem.as_ref()?).to_string())
        });
        unclear.or_else(|| Some(self.outcome.as_ref()?.as_ref().err()?.to_string()))
    }

    pub(super) fn choose(&mut self, runner: Runner, source: Source) {
        self.slots[runner.index()] = Slot { chosen: Some(source), ..Slot::default() };
        (*self.setup.options.lap_mut(runner), self.setup.two_laps) = (None, false);
        (self.choices, self.frozen_with) = (self.choices + 1, None);
    }

    pub(super) fn read(
        &mut self,
        runner: Runner,
        wake: &Wake,
        work: impl FnOnce(&Progress) -> Result<Reading, String> + Send + 'static,
    ) {
        let slot = &mut self.slots[runner.index()];
        (slot.question, slot.reading) = (None, Some(Job::spawn(wake, work)));
    }

    /// Forgets the runs and all that was chosen for them.
    pub(super) fn clear(&mut self) {
        *self = Self { choices: self.choices + 1, ..Self::default() };
    }

    fn collect_readings(&mut self) -> Handled {
        for runner in Runner::BOTH {
            let slot = &mut self.slots[runner.index()];
            match Job::finish(&mut slot.reading, Duration::ZERO).transpose()? {
                Some(Reading::Ready(entrant)) => self.choose(runner, Source::Fixed(entrant.into())),
                Some(Reading::Unclear(question)) => slot.question = Some(question.into()),
                None => {}
            }
        }
        Ok(())
    }

    fn update_study(&mut self, session: &Session, wake: &Wake) {
        let [Some(a), Some(b)] = Runner::BOTH.map(|runner| self.source(runner, session)) else {
            (self.outcome, self.studying) = (None, Follower::default());
            return;
        };
        let inputs = (self.choices, [a.stamp(session), b.stamp(session)], self.setup.clone());
        let is_live = session.is_live() && inputs.1.iter().any(Option::is_some);
        let prepare = || {
            let (entrants, setup) =
                (a.entrant(session).zip(b.entrant(session)), self.setup.clone());
            move || entrants.map(|entrants| Study::new(entrants.into(), setup))
        };
        if let Some(outcome) = self.studying.follow(inputs, is_live, wake, prepare).flatten() {
            if let Ok(study) = &outcome {
                self.carry_cursors_to(study);
                // Channels that were picked for other runs may all be missing from these.
                self.setup.channels.take_if(|names| !names.is_empty() && !study.has_any_of(names));
            }
            self.outcome = Some(outcome.map(Arc::new));
        }
        let live = Runner::BOTH.into_iter().zip([a, b]).find(|(_, it)| matches!(it, Source::Live));
        if let Some((runner, _)) = live {
            self.follow_step(runner, session.step());
        }
    }

    /// Keeps them at their distances, or else starts in the middle.
    fn carry_cursors_to(&mut self, new: &Study) {
        let (old, extent) = (self.study().ok().cloned(), new.extent());
        let carried = |x: f64| {
            let old = old.as_ref()?;
            let x = if old.along == new.along { x } else { new.place_of(old.distance_at(x)) };
            (extent.start..=extent.end).contains(&x).then_some(x)
        };
        self.cursor = carried(self.cursor).unwrap_or(extent.start.midpoint(extent.end));
        self.second_cursor = self.second_cursor.and_then(carried);
    }

    /// The debugger's cursor takes this one along.
    fn follow_step(&mut self, runner: Runner, step: u64) {
        let Ok(study) = self.study() else { return };
        let (extent, rows) = (study.extent(), study.comparison.side(runner).trace.rows());
        let place = study.place_of_row(runner, (step as usize).min(rows.end - 1));
        if let Some(x) = place.filter(|_| self.followed_step != Some(step)) {
            (self.cursor, self.followed_step) = (x.clamp(extent.start, extent.end), Some(step));
        }
    }
}

impl App {
    /// Only what the workspace in view shows is kept up to date.
    pub(in crate::ui) fn poll_comparison(&mut self, ctx: &egui::Context) -> Handled {
        let read = self.compare.collect_readings();
        let Self { compare: bench, session, workshop, .. } = self;
        bench.thaw(session);
        if self.workspace == Workspace::Compare {
            bench.update_study(session, &workshop.wake);
            bench.rival = Rival::default();
        } else {
            bench.update_rival(session, &workshop.wake);
            bench.studying = Follower::default();
        }
        if self.settings.layouts.is_showing(self.workspace, Pane::Ghost) {
            bench.update_ghosts(session, workshop);
        } else {
            bench.ghosts.rest();
        }
        read.and(self.poll_sitting(ctx))
    }

    /// Blocks until the files are read and compared. Fails unless the window could put it right.
    pub(in crate::ui) fn wait_for_comparison(&mut self) -> Handled {
        let bench = &mut self.compare;
        while bench.work().is_some() {
            std::thread::sleep(Duration::from_millis(2));
            bench.collect_readings()?;
            bench.update_study(&self.session, &self.workshop.wake);
        }
        match &bench.outcome {
            Some(Err(CompareError::NothingInCommon { .. }) | Ok(_)) | None => Ok(()),
            Some(Err(CompareError::NoDistance { rising, .. })) if !rising.is_empty() => Ok(()),
            Some(Err(error)) => Err(error.to_string()),
        }
    }
}
