//! The open run, the cursor in it, and all that can be done to them. Nothing here draws: panels
//! read a `Session` and send commands, and each kind of command has its handler in one file.

mod checking;
mod editing;
mod finding;
mod following;
mod hands;
mod live;
mod moment;
mod opening;
mod pacing;
mod picking;
mod playback;
mod probes;
mod reading;
mod replaying;
mod sweeping;
mod trace;
mod transport;
mod tuning;
mod undo;

use std::{path::PathBuf, time::Duration};

pub use self::{
    checking::CheckCommand,
    editing::EditCommand,
    finding::FindCommand,
    moment::{CursorState, StatePair},
    opening::{RunOrigin, SessionFactory},
    pacing::PacingCommand,
    picking::SelectCommand,
    probes::{MAX_TIMER_EXECS, Plot, PlotCommand, Plotted},
    transport::{SPEEDS, TransportCommand},
    tuning::{ConfigCommand, Reload, describe_change},
};
use self::{
    checking::Checker, editing::Edits, finding::Finder, pacing::Pacer, probes::Plots,
    sweeping::Sweeper, transport::TransportState, tuning::Tuner,
};
use super::notice::Notice;
use crate::{
    analysis::{difference::FirstDifference, story::EdgeRef},
    history::{
        branch::Branch,
        cursor::{Cursor, TimeAxis},
        job::{Job, Wake},
        lanes::Lanes,
        replay::{Halt, Replayer},
        rows::Exec,
        run::{NamedBranch, Run},
    },
    sim::host::GameInfo,
    words::grouped,
};

/// Work that ends this soon is shown in the same frame, as if it had not left the thread.
const SAME_FRAME_WAIT: Duration = Duration::from_millis(12);

/// A handler's answer. The error says why the command cannot be carried out.
pub type Handled = Result<(), String>;

pub struct Session {
    pub run: Run,
    /// The game, or why there is none.
    pub replayer: Result<Replayer, String>,
    pub title: String,
    /// A line that says what to look at.
    pub about: Option<String>,
    pub source: RunOrigin,
    pub is_unsaved: bool,

    pub cursor: Cursor,
    pub axis: TimeAxis,
    pub selected: Option<EdgeRef>,
    /// What the current branch is measured against: the ghost, and run A.
    pub baseline: Option<NamedBranch>,
    pub sight: CursorState,
    pub ghost: CursorState,
    /// Set once the game is seen not to replay what was recorded.
    pub mismatch: Option<String>,

    pub deck: TransportState,
    pub edits: Edits,
    pub tuner: Tuner,
    pub finder: Finder,
    pub probes: Plots,
    pub checker: Checker,
    pub pacer: Pacer,
    pub sweeper: Sweeper,

    /// Waiting to be shown.
    pub notices: Vec<Notice>,
    /// Has recent states of its own, so that it and the main one do not push each other's out.
    ghost_replayer: Option<Replayer>,
    difference: FirstDifference,
    following: Option<following::Following>,
    reading: Option<reading::Reading>,
    checking: Option<Job<Result<replaying::Replayed, Halt>>>,
    wake: Wake,
}

impl Session {
    pub fn new(run: Run, replayer: Result<Replayer, String>, title: String, wake: Wake) -> Self {
        Self {
            cursor: Cursor::on_exec(&run.branch().lanes, Exec::START),
            tuner: Tuner::new(run.branch()),
            probes: Plots::new(&run.branch().info),
            ghost_replayer: replayer.clone().ok(),
            deck: TransportState::on(run.branch().lanes.clock()),
            run,
            replayer,
            title,
            about: None,
            source: RunOrigin::Nowhere,
            is_unsaved: false,
            axis: TimeAxis::default(),
            selected: None,
            baseline: None,
            sight: CursorState::Nothing,
            ghost: CursorState::Nothing,
            mismatch: None,
            edits: Edits::default(),
            finder: Finder::default(),
            sweeper: Sweeper::default(),
            checker: Checker::default(),
            pacer: Pacer::default(),
            notices: Vec::new(),
            difference: FirstDifference::default(),
            following: None,
            reading: None,
            checking: None,
            wake,
        }
    }

    pub fn branch(&self) -> &Branch {
        self.run.branch()
    }

    pub fn lanes(&self) -> &Lanes {
        &self.branch().lanes
    }

    pub fn game(&self) -> &GameInfo {
        &self.branch().info
    }

    pub fn step(&self) -> u64 {
        self.cursor.step(self.lanes())
    }

    /// The first step whose state is not the baseline's.
    pub fn first_difference(&self) -> Option<u64> {
        self.difference.step
    }

    pub fn recording_path(&self) -> Option<&PathBuf> {
        match &self.source {
            RunOrigin::Recording(path) => Some(path),
            _ => None,
        }
    }

    /// Lets `dt` of real time pass, takes in finished work, and brings the caches up to the cursor.
    pub fn update(&mut self, dt: Duration) {
        let results = [
            self.poll_reading(Duration::ZERO),
            self.poll_growth(),
            self.poll_config(),
            self.poll_scenario(),
            self.poll_rework(Duration::ZERO),
            self.poll_search(Duration::ZERO),
            self.poll_checker(),
            self.poll_pacer(),
            self.roll(dt),
        ];
        self.notices.extend(results.into_iter().filter_map(Result::err).map(Notice::error));
        self.poll_check();
        self.poll_sweep();
        self.look();
        self.update_probes();
        self.difference
            .update(self.run.branch(), self.baseline.as_ref().map(|named| &named.branch));
    }

    /// What is going on in the background, and how far it has got.
    pub fn work(&self) -> Option<(&'static str, f32)> {
        let jobs = [
            ("Reading the recording", self.reading.as_ref().map(reading::Reading::fraction)),
            ("Simulating again", self.edits.job.as_ref().map(Job::fraction)),
            ("Searching", self.finder.job.as_ref().map(Job::fraction)),
            ("Trying the range", self.sweeper.job.as_ref().map(Job::fraction)),
            ("Plotting", self.probes.fraction()),
            ("Checking the recording", self.checking.as_ref().map(Job::fraction)),
            ("Checking", self.checker.job.as_ref().map(Job::fraction)),
            ("Pacing", self.pacer.job.as_ref().map(Job::fraction)),
            ("Reading the capture", self.pacer.reading.as_ref().map(Job::fraction)),
        ];
        jobs.into_iter().find_map(|(name, fraction)| Some((name, fraction?)))
    }

    pub fn cancel_work(&mut self) {
        (self.edits.job, self.finder.job, self.checking) = (None, None, None);
        self.sweeper.job = None;
        self.stop_reading();
        (self.checker.job, self.pacer.job, self.pacer.reading) = (None, None, None);
        self.probes.cancel();
        self.tuner.follow(self.run.branch());
    }

    fn game_and_branch(&mut self) -> Result<(&mut Replayer, &mut Branch), String> {
        let replayer = self.replayer.as_mut().map_err(|why| needs_game(why))?;
        Ok((replayer, self.run.branch_mut()))
    }

    /// A replayer for a worker to take away.
    fn worker(&self) -> Result<Replayer, String> {
        self.replayer.clone().map_err(|why| needs_game(&why))
    }

    fn say(&mut self, text: impl Into<String>) {
        self.notices.push(Notice::info(text));
    }
}

fn needs_game(why: &str) -> String {
    format!("That needs the game, and {why}.")
}

fn mismatch_at(step: u64) -> String {
    format!(
        "This run does not replay: step {} differs from what was recorded. The game has changed, \
         or is not deterministic. The timeline and the channels still show the original, and \
         Check names the fields.",
        grouped(step)
    )
}
