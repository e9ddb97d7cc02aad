//! An external game in its own window, with its sound. It reports the keys that arrive there, and
//! gets them back as the input of a frame, so that live play is a replay like any other.

use std::{sync::Arc, time::Duration};

use tickscope_engine::{EdgeKind, MAX_SEATS, NANOS_PER_SECOND, ReadEdge};
use tickscope_format::{
    entry::{Control, Entry, Frame, StateChange},
    game::{ActionIndex, Fault, GameInfo},
    tree::Value,
};
use tickscope_run::{
    branch::Branch,
    host::State,
    job::Progress,
    play::{InputSource, NextFrame},
    replay::{Halt, Replayer},
    schedule::Schedule,
};

use crate::{
    game::{ExternalGame, external},
    inputs::Word,
    worker::{Answer, Mode},
};

/// It never goes back.
const KEYFRAME_BYTES: usize = 64 << 10;
/// A game that asks for a longer wait would seem to hang.
const LONGEST_STEP: Duration = Duration::from_secs(5);

/// Dropping it closes the game's window.
pub struct LiveGame {
    replayer: Replayer,
    /// Where its worker is.
    state: Arc<State>,
    has_window: bool,
    /// The actions that are down in its window, seat by seat.
    held: [u64; MAX_SEATS],
    /// The last words for each axis that has moved while it was paused.
    moved: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LiveStep {
    /// The time that the step stands for.
    pub length: Duration,
    /// The game has quit.
    pub has_ended: bool,
    /// The person has closed its window, so no step ran.
    pub is_closed: bool,
}

impl LiveGame {
    /// Makes step 0 of the run that `info` is of. The game is not paused.
    pub fn begin(
        game: &ExternalGame,
        info: Arc<GameInfo>,
        seed: u64,
        config: Arc<str>,
    ) -> Result<(Self, Branch), Halt> {
        let host = game.host_of(info, Mode::Live);
        let mut replayer = Replayer::new(host, seed, KEYFRAME_BYTES);
        let branch = replayer.begin(config)?;
        Ok((Self::at_end(game, replayer, &branch, &Progress::default())?, branch))
    }

    /// Plays `branch` in a new window, silently and at full speed. The game is then paused.
    pub fn start(
        game: &ExternalGame,
        seed: u64,
        branch: &Branch,
        progress: &Progress,
    ) -> Result<Self, Halt> {
        let host = game.host_of(branch.info.clone(), Mode::Paused);
        Self::at_end(game, Replayer::new(host, seed, KEYFRAME_BYTES), branch, progress)
    }

    fn at_end(
        game: &ExternalGame,
        mut replayer: Replayer,
        branch: &Branch,
        progress: &Progress,
    ) -> Result<Self, Halt> {
        let state = state_at_end(&mut replayer, branch, progress)?;
        let (held, moved) = Default::default();
        Ok(Self { replayer, state, has_window: game.can("input"), held, moved })
    }

    /// Runs the steps of `branch` that follow the one where the game is.
    pub fn catch_up(&mut self, branch: &Branch, progress: &Progress) -> Result<(), Halt> {
        state_at_end(&mut self.replayer, branch, progress).map(|state| self.state = state)
    }

    /// Appends a frame of one step to `branch`, which ends where the game is. It reads `edges`, and
    /// what has arrived in the game's window. After a fault, the game is of no more use.
    pub fn play_frame(
        &mut self,
        branch: &mut Branch,
        mut edges: Vec<ReadEdge<ActionIndex>>,
    ) -> Result<LiveStep, Halt> {
        let halt = Halt::at(branch.lanes.steps() + 1);
        let arrived = self.ask("input").map_err(halt)?;
        if arrived.is_true("closed") {
            return Ok(LiveStep { is_closed: true, ..LiveStep::default() });
        }
        let (mut axes, mut unlaned) = (branch.lanes.levels.map(|seat| seat.axes), Vec::new());
        let moved = std::mem::take(&mut self.moved);
        for word in moved.iter().map(String::as_str).chain(words_of(&arrived)) {
            match Word::parse(&branch.info, word) {
                Some(Word::Edge(control, kind)) => edges.push(control.edge(kind)),
                Some(Word::Axis { seat, number, level }) => axes[seat][number] = level,
                None => unlaned.push(word),
            }
        }
        edges.iter().for_each(|read| self.note(Control::of(read.edge), read.edge.kind));
        if !unlaned.is_empty() {
            branch.push(Entry::State(StateChange::Input(unlaned.join(" ")).into()))?;
        }

        let rate = branch.info.steps_per_second;
        let dt_ns = Schedule::rate(rate).frame_ns(branch.lanes.frame_count() as u64);
        let next =
            NextFrame { dt_ns, edges, source: InputSource::Players(self.held), last_step: None };
        let frame = self.replayer.plan_frame(branch, next)?.with_axes(Some(axes));
        self.replayer.play_entry(branch, Entry::Frame(Frame { steps: 1, dropped: 0, ..frame }))?;
        self.state =
            self.replayer.state_at(&branch.lanes, branch.lanes.tip(), &Progress::default())?;

        let answer =
            external(&self.state).with_worker(|it| Ok(it.last_answer.clone())).map_err(halt)?;
        let ns = answer.get("ns").and_then(Value::number);
        let length =
            Duration::from_nanos(ns.map_or(NANOS_PER_SECOND / u64::from(rate), |it| it as u64));
        Ok(LiveStep {
            length: length.min(LONGEST_STEP),
            has_ended: answer.is_true("ended"),
            is_closed: false,
        })
    }

    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), Fault> {
        self.ask(if is_paused { "pause" } else { "resume" }).map(drop)
    }

    /// Lets the window of a paused game answer. Returns whether the person has closed it. Of what
    /// arrives meanwhile, the next frame gets only what is then held.
    pub fn idle(&mut self) -> Result<bool, Fault> {
        let arrived = self.ask("input")?;
        for word in words_of(&arrived) {
            match Word::parse(&self.replayer.host.info, word) {
                Some(Word::Edge(control, kind)) => self.note(control, kind),
                // The release of a key with no lane must arrive too.
                found if found.is_some() || word.starts_with('-') => {
                    self.moved.retain(|it| it.split('=').next() != word.split('=').next());
                    self.moved.push(word.into());
                }
                _ => {}
            }
        }
        Ok(arrived.is_true("closed"))
    }

    fn note(&mut self, Control { seat, action }: Control, kind: EdgeKind) {
        let held = &mut self.held[usize::from(seat)];
        *held = if kind == EdgeKind::Press { *held | action.bit() } else { *held & !action.bit() };
    }

    fn ask(&self, request: &str) -> Result<Answer, Fault> {
        match self.has_window {
            true => external(&self.state).with_worker(|worker| worker.ask(request)),
            false => Ok(Answer::default()),
        }
    }
}

fn state_at_end(
    replayer: &mut Replayer,
    branch: &Branch,
    progress: &Progress,
) -> Result<Arc<State>, Halt> {
    let state = replayer.recorded_state(branch, branch.lanes.tip(), progress)?;
    let differs = || Fault("a new process does not reach the recorded state".into());
    state.ok_or_else(|| Halt::at(branch.lanes.steps())(differs()))
}

/// They come as a list, or in one text.
fn words_of(answer: &Answer) -> impl Iterator<Item = &str> {
    answer.texts("input").chain(answer.text("input")).flat_map(str::split_whitespace)
}
