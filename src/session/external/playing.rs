//! Makes the game's window do what the transport asks, and adds the new steps to the run.
//!
//! No command starts a process itself. After each, whatever is missing is started in the background.

use std::{mem, sync::Arc, time::Duration};

use tickscope_engine::ReadEdge;
use tickscope_external::LiveGame;
use tickscope_format::{entry::Entry, exec::Exec, game::ActionIndex, words::grouped};
use tickscope_run::{
    branch::{Branch, StateId},
    lanes::Revision,
    play::NextFrame,
    replay::Halt,
    schedule::Schedule,
};

use super::live_thread::{LiveThread, Stop};
use crate::session::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    transport::Transport,
};

/// The game's window runs this many steps that were made without it. For more, a new one starts.
const MAX_STEPS_BEHIND: usize = 600;

#[derive(Default)]
pub struct Playing {
    live: Option<Live>,
    /// Also gives the revision that it started from, and the branch that the process stands at.
    starting: JobSlot<Result<(LiveGame, Revision, Branch), Halt>>,
    /// The edges of each single step that has been asked for and not begun.
    pub(super) steps: Vec<Vec<ReadEdge<ActionIndex>>>,
    stepping: JobSlot<CommandResult<(Revision, Branch, Option<Halt>)>>,
    /// The state in which the game has quit.
    quit_at: Option<StateId>,
}

struct Live {
    thread: LiveThread,
    /// While it plays, this finds its branch in the run.
    extends: Option<Revision>,
    stands_at: (Exec, StateId),
}

impl Playing {
    pub fn has_window(&self) -> bool {
        self.live.is_some()
    }

    pub fn is_starting(&self) -> bool {
        self.starting.is_running()
    }

    /// Whether steps may still arrive.
    pub fn is_busy(&self) -> bool {
        self.stepping.is_running() || self.live.as_ref().is_some_and(|it| it.extends.is_some())
    }

    pub fn has_quit_at(&self, document: &Document) -> bool {
        self.quit_at == Some(document.branch().state_id(document.cursor.exec))
    }

    /// Whether the game's window can play on from the end of `branch`.
    pub fn reaches(&self, branch: &Branch) -> bool {
        self.live.as_ref().is_some_and(|&Live { stands_at: (exec, id), .. }| {
            branch.has_state(exec, id)
                && branch.lanes.is_on_line(exec)
                && branch.results.len() - exec.index() <= MAX_STEPS_BEHIND
        })
    }

    /// While the game plays, only its thread may add to the branch. Otherwise this gives `text` back.
    pub fn send_config(&self, text: Arc<str>) -> Option<Arc<str>> {
        let Some(live) = self.live.as_ref().filter(|it| it.extends.is_some()) else {
            return Some(text);
        };
        live.thread.lock().orders.config = Some(text);
        None
    }
}

/// `is_held` says that other work is about to change the run, and no step may be added meanwhile.
pub fn update(cx: &mut SessionContext, transport: &mut Transport, is_held: bool) -> CommandResult {
    let result = take_steps(cx, transport)
        .and_then(|()| take_played(cx, transport, is_held))
        .and_then(|()| if is_held { Ok(()) } else { start_steps(cx) })
        .and_then(|()| start_play(cx, transport, is_held));
    if result.is_err() {
        transport.pause();
        cx.external.playing.steps.clear();
    }
    // Playback that reaches the end must not open a window unasked.
    transport.continues_live = cx.external.playing.reaches(cx.document.branch());
    result
}

fn take_played(cx: &mut SessionContext, transport: &mut Transport, is_held: bool) -> CommandResult {
    let SessionContext { external, document, notices, .. } = cx;
    let playing = &mut external.playing;
    let Some(live) = &mut playing.live else { return Ok(()) };
    let is_current = live.extends == Some(document.lanes().revision);
    let plays = is_current && transport.is_live() && !is_held;
    live.order(transport, plays);
    let (mut grown, stop) = match live.thread.take() {
        Ok(taken) => taken,
        Err(bug) => return Err(bug.into()).inspect_err(|_| playing.live = None),
    };
    if let (Some(branch), Some(_)) = (&mut grown, &stop)
        && let Some(text) = live.thread.lock().orders.config.take()
    {
        branch.push(Entry::Config(text))?;
    }
    if let Some((branch, old)) = grown.zip(live.extends) {
        live.stands_at = (branch.lanes.tip(), branch.tip_id());
        live.extends = Some(branch.lanes.revision);
        extend(document, old, branch, plays);
    }
    let Some(stop) = stop else { return Ok(()) };
    let (last, last_id) = (document.lanes().steps(), live.stands_at.1);
    live.extends = None;
    playing.live.take_if(|_| !matches!(stop, Stop::Ordered | Stop::Breakpoint));
    match stop {
        Stop::Breakpoint if plays => transport.check_breakpoints(cx, last..=last).map(drop)?,
        Stop::Ordered | Stop::Breakpoint => {}
        Stop::Quit => {
            transport.pause();
            playing.quit_at = Some(last_id);
            notices.say(format!("The game has quit, at step {}. The run is kept.", grouped(last)));
        }
        Stop::Closed => {
            transport.pause();
            notices.say("The game's window was closed. The run is kept, and P opens it again.");
        }
        Stop::Halted(halt) if is_current => return Err(transport.stop_on_halt(last, &halt)),
        Stop::Halted(halt) => {
            return Err(SessionError::GameStopped(format!("The game stopped at {halt}")));
        }
        Stop::Lost(fault) => {
            let text = format!("The game's window is gone: {fault}");
            return Err(SessionError::stopped(&text, "The run is kept, and P opens it again."));
        }
    }
    Ok(())
}

fn start_play(cx: &mut SessionContext, transport: &mut Transport, is_held: bool) -> CommandResult {
    let SessionContext { external, document, sources, jobs, notices, .. } = cx;
    let playing = &mut external.playing;
    let Some(game) = external.game.as_ref().filter(|_| transport.is_live() && !is_held) else {
        playing.starting.cancel();
        return Ok(());
    };
    if let Some(started) = playing.starting.poll(Duration::ZERO)? {
        let (game, old, branch) = started.map_err(SessionError::cannot_start)?;
        let (thread, stands_at) =
            (LiveThread::start(game, sources.clone(), jobs), (branch.lanes.tip(), branch.tip_id()));
        playing.live = Some(Live { thread, extends: None, stands_at });
        document.index_of(old).inspect(|&index| document.replace_grown(index, branch));
        notices.clear(Topic::Start);
    }
    if playing.is_busy() || playing.is_starting() {
        return Ok(());
    }
    let branch = document.branch().clone();
    if playing.reaches(&branch)
        && let Some(live) = &mut playing.live
    {
        live.order(transport, true);
        live.extends = Some(branch.lanes.revision);
        live.thread.play(branch, mem::take(&mut transport.next_edges));
        return Ok(());
    }
    playing.live = None;
    let (game, seed) = (game.clone(), document.run.seed);
    playing.starting.start(jobs, "Starting the game", move |progress| {
        let old = branch.lanes.revision;
        // Step 0 is then the window's own too, so even a game that never replays can be played.
        let (live, branch) = match branch.log.is_empty() {
            true => {
                LiveGame::begin(&game, branch.info.clone(), seed, branch.lanes.config().clone())?
            }
            false => (LiveGame::start(&game, seed, &branch, progress)?, branch),
        };
        Ok((live, old, branch))
    });
    Ok(())
}

impl Live {
    fn order(&self, transport: &Transport, plays: bool) {
        let orders = &mut self.thread.lock().orders;
        (orders.plays, orders.speed) = (plays, f64::from(transport.speed).exp2());
        orders.breakpoints.clone_from(&transport.breakpoints);
    }
}

/// Single steps run unseen, so that they wait for no window.
fn start_steps(cx: &mut SessionContext) -> CommandResult {
    let playing = &mut cx.external.playing;
    if playing.steps.is_empty() || playing.is_busy() {
        return Ok(());
    }
    let steps = mem::take(&mut playing.steps);
    // The person has gone elsewhere meanwhile.
    if !cx.document.is_at_end() {
        return Ok(());
    }
    let (mut game, baseline, mut branch) =
        (cx.game()?, cx.baseline(), cx.document.branch().clone());
    cx.external.playing.stepping.start(&cx.jobs, "Stepping", move |progress| {
        baseline.check(u64::MAX, progress)?;
        let old = branch.lanes.revision;
        let played = steps.into_iter().try_for_each(|edges| {
            let frame = branch.lanes.frame_count() as u64;
            let dt_ns = Schedule::rate(branch.info.steps_per_second).frame_ns(frame);
            let mut frame =
                game.plan_frame(&branch, NextFrame { dt_ns, edges, ..Default::default() })?;
            frame.steps = 1;
            game.play_long_entry(&mut branch, Entry::Frame(frame), progress)
        });
        Ok((old, branch, played.err()))
    });
    Ok(())
}

fn take_steps(cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
    let Some((old, branch, halt)) =
        cx.external.playing.stepping.poll(Duration::ZERO)?.transpose()?
    else {
        return Ok(());
    };
    let last = branch.lanes.steps();
    extend(&mut cx.document, old, branch, true);
    halt.map_or(Ok(()), |halt| Err(transport.stop_on_halt(last, &halt)))
}

/// The cursor goes along if it is at that branch's end. A step that was under way when play stopped
/// is not `is_wanted`: it is kept, but cancels no work that has started since.
fn extend(document: &mut Document, old: Revision, branch: Branch, is_wanted: bool) {
    let is_followed = document.lanes().revision == old && document.is_at_end();
    let Some(index) = document.index_of(old).filter(|_| branch.lanes.revision != old) else {
        return;
    };
    document.replace_grown(index, branch);
    document.is_unsaved = true;
    match (is_followed, is_wanted) {
        (true, true) => document.note_played(),
        (true, false) => document.move_to_end(),
        (false, _) => {}
    }
}
