//! The screen of an external game at the cursor, and the ghost's. A stored picture is there at once,
//! and a worker draws the exact one.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::{Branch, StateId},
    job::Progress,
    picture::{self, Picture, StoredPicture},
    source::{CannotSimulate, StateError},
};

use super::{
    context::SessionContext, cursor_state::CursorState, error::CommandResult, ghost::Ghost,
    jobs::JobSlot, transport::Transport,
};

/// After a jump, the cursor must stay this long before the game is asked to follow it.
const REST: Duration = Duration::from_millis(80);
/// A worker plays on by this many steps in no time, so that is no jump.
const MAX_STEPS_FOLLOWED: u64 = 64;
/// During playback, the worker is ahead by up to this many pictures.
const AHEAD: u64 = 4;
const CACHED_BYTES: usize = 48 << 20;
/// An exact picture is preferred although it is this many steps further away. Otherwise each step
/// back would flash a blurred one.
const EXACT_BONUS_STEPS: u32 = 3;

#[derive(Default)]
pub struct Pictures {
    pub own: PictureFeed,
    pub ghost: PictureFeed,
    /// The branch and the game that they are for.
    made_for: [u64; 2],
}

#[derive(Clone)]
pub struct ShownPicture {
    pub picture: Arc<Picture>,
    /// The execution that it shows, which may not be the one that was asked for.
    pub exec: Exec,
    pub is_exact: bool,
}

/// Why the picture is not the exact one of the step that was asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    Coming,
    Live,
    NoGame,
    Differs,
    /// The source has been saved, and the run has not been replayed yet.
    Replaying,
    /// Meanwhile, this is what the new code draws at that step.
    NewCode,
    /// The game has no picture at this step.
    Blank,
    Failed(String),
}

#[derive(Default)]
pub struct PictureFeed {
    pub shown: Option<ShownPicture>,
    pub shortfall: Option<Shortfall>,
    /// The execution that was asked for.
    pub exec: Option<Exec>,
    /// The last stored picture that was decoded.
    stored: Option<(StoredPicture, Option<Arc<Picture>>)>,
    exchange: Arc<Mutex<Exchange>>,
    /// Wakes the job when the exchange has changed.
    news: Arc<Condvar>,
    /// It stays from picture to picture. A game's process is lent to one thread and then kept for
    /// it a while, so a second job would start another process, and play it from step 0.
    job: JobSlot<Option<Failure>>,
    /// It holds for every later step of a branch with that state.
    failure: Option<Failure>,
    last_step: Option<u64>,
    resting_until: Option<Instant>,
}

type Failure = (Exec, StateId, StateError);

/// What the window and the worker share.
#[derive(Default)]
struct Exchange {
    wanted: Vec<(Exec, StateId)>,
    /// That of the picture being drawn, which can be given up without ending the job.
    drawing: Arc<Progress>,
    /// Oldest first.
    drawn: VecDeque<(Exec, StateId, Option<Arc<Picture>>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Paused,
    /// A picture is wanted for every so many steps.
    Playback(u64),
    Live,
}

impl Pictures {
    /// Whether an exact picture is on its way.
    pub fn is_drawing(&self) -> bool {
        [&self.own, &self.ghost].iter().any(|it| it.shortfall == Some(Shortfall::Coming))
    }

    pub(super) fn update(
        &mut self,
        cx: &SessionContext,
        transport: &Transport,
        ghost: &Ghost,
    ) -> CommandResult {
        let document = &cx.document;
        // New code may draw the same states differently.
        let made_for = [document.switches(), cx.game_version];
        if self.made_for != made_for {
            *self = Self { made_for, ..Self::default() };
        }
        let steps_per_frame = f64::from(transport.speed).exp2()
            * (f64::from(document.game().steps_per_second) / 60.0);
        let pace = match transport.is_moving() {
            true if transport.is_live() => Pace::Live,
            true => Pace::Playback((steps_per_frame as u64).max(1)),
            false => Pace::Paused,
        };
        let has_ghost = !matches!(ghost.state, CursorState::Nothing);
        let of_ghost = match document.ghost_branch().filter(|_| has_ghost).map(|it| &it.branch) {
            Some(branch) => {
                let is_looping = document.preview.is_some() && pace == Pace::Paused;
                let pace = if is_looping { Pace::Playback(1) } else { pace };
                self.ghost.update(cx, branch, branch.lanes.exec_of(ghost.step), pace)
            }
            None => {
                self.ghost = PictureFeed::default();
                Ok(())
            }
        };
        self.own.update(cx, document.branch(), document.cursor.exec, pace).and(of_ghost)
    }
}

impl PictureFeed {
    pub(super) fn show_new_code(&mut self, (exec, picture): &(Exec, Arc<Picture>)) {
        if self.exec == Some(*exec) {
            let shown = ShownPicture { picture: picture.clone(), exec: *exec, is_exact: true };
            (self.shown, self.shortfall) = (Some(shown), Some(Shortfall::NewCode));
        }
    }

    fn update(
        &mut self,
        cx: &SessionContext,
        branch: &Branch,
        exec: Exec,
        pace: Pace,
    ) -> CommandResult {
        if branch.results.pictures.is_empty() || exec.index() >= branch.results.len() {
            (self.shown, self.shortfall, self.exec) = (None, None, None);
            return Ok(());
        }
        if let Some(Some(failure)) = self.job.poll(Duration::ZERO)? {
            self.failure = Some(failure);
        }
        let obstacle = self.obstacle(cx, branch, exec, pace);
        match obstacle {
            None if !cx.document.is_loading => self.ask_for_exact(cx, branch, exec, pace),
            _ => self.end_job(),
        }
        let distance =
            |other: Exec| branch.lanes.exec(other).step.abs_diff(branch.lanes.exec(exec).step);
        let (exact, is_drawn) = {
            let drawn = &lock(&self.exchange).drawn;
            let is_on_line = |exec| branch.lanes.is_on_line(exec);
            let usable = drawn.iter().filter(|&&(other, id, _)| {
                branch.has_state(other, id)
                    && (other == exec || is_on_line(other) && is_on_line(exec))
            });
            let usable =
                usable.filter(|it| pace != Pace::Live && (it.0 == exec || obstacle.is_none()));
            let nearest = usable.min_by_key(|it| distance(it.0));
            let shown = nearest.and_then(|(exec, _, picture)| {
                Some(ShownPicture { picture: picture.clone()?, exec: *exec, is_exact: true })
            });
            (shown, nearest.is_some_and(|it| it.0 == exec))
        };
        let stored = stored_picture_for(branch, exec);
        let limit = stored.map_or(0, |stored| distance(stored.exec)) + EXACT_BONUS_STEPS;
        self.shortfall = match &exact {
            Some(_) if is_drawn => None,
            None if is_drawn => Some(Shortfall::Blank),
            _ => obstacle.or(Some(Shortfall::Coming)),
        };
        self.shown =
            exact.filter(|it| distance(it.exec) <= limit).or_else(|| self.decoded(stored?));
        self.exec = Some(exec);
        Ok(())
    }

    fn obstacle(
        &self,
        cx: &SessionContext,
        branch: &Branch,
        exec: Exec,
        pace: Pace,
    ) -> Option<Shortfall> {
        let failure =
            self.failure.as_ref().filter(|it| it.0 <= exec && branch.has_state(it.0, it.1));
        Some(match (cx.sources.can_simulate(branch, exec), failure.map(|it| &it.2)) {
            _ if pace == Pace::Live => Shortfall::Live,
            _ if cx.external.is_unsettled() => Shortfall::Replaying,
            (Err(CannotSimulate::NoGame(_)), _) => Shortfall::NoGame,
            (Err(CannotSimulate::Mismatch), _) | (_, Some(StateError::Differs { .. })) => {
                Shortfall::Differs
            }
            (_, Some(error)) => Shortfall::Failed(error.to_string()),
            (Ok(()), None) => return None,
        })
    }

    fn ask_for_exact(&mut self, cx: &SessionContext, branch: &Branch, exec: Exec, pace: Pace) {
        let (lanes, now) = (&branch.lanes, Instant::now());
        let step = u64::from(lanes.exec(exec).step);
        let is_jump = |last: u64| !(last..=last + MAX_STEPS_FOLLOWED).contains(&step);
        if self.last_step.replace(step).is_some_and(is_jump) {
            let mut exchange = lock(&self.exchange);
            exchange.wanted.clear();
            exchange.drawing.cancel();
            self.resting_until = Some(now + REST);
        }
        let execs = match pace {
            _ if self.resting_until.is_some_and(|end| now < end) => Vec::new(),
            Pace::Playback(stride) if lanes.is_on_line(exec) => {
                let steps = (0..AHEAD).map(|index| step.next_multiple_of(stride) + index * stride);
                steps.map(|step| lanes.exec_of(step)).collect()
            }
            _ => vec![exec],
        };
        let execs = execs.into_iter().filter(|exec| exec.index() < branch.results.len());
        let is_needed = {
            let mut exchange = lock(&self.exchange);
            exchange.wanted = execs.map(|exec| (exec, branch.state_id(exec))).collect();
            let is_lost = |exec| self.failure.as_ref().is_some_and(|it| it.0 == exec);
            exchange.next_wanted().is_some_and(|(next, _)| next == exec || !is_lost(next))
        };
        if !is_needed {
            return;
        }
        if self.job.is_running() {
            return self.news.notify_all();
        }
        let (mut sources, branch, wake) =
            (cx.sources.clone(), branch.clone(), cx.jobs.wake.clone());
        let (exchange, news) = (self.exchange.clone(), self.news.clone());
        self.job.start(&cx.jobs.unlisted(), "Drawing the picture", move |progress| {
            while let Some((exec, id, drawing)) = await_wanted(&exchange, &news, progress) {
                // The run has grown or changed, and the next job gets the new one.
                if !branch.has_state(exec, id) {
                    break;
                }
                match sources.picture(&branch, exec, &drawing) {
                    Ok(picture) => lock(&exchange).add(exec, id, picture),
                    Err(_) if drawing.check().is_err() => {}
                    Err(error) => return Some((exec, id, error)),
                }
                wake();
            }
            None
        });
    }

    fn end_job(&mut self) {
        self.job.cancel();
        lock(&self.exchange).drawing.cancel();
        self.news.notify_all();
    }

    fn decoded(&mut self, stored: &StoredPicture) -> Option<ShownPicture> {
        self.stored.take_if(|(known, _)| !Arc::ptr_eq(&known.jpeg, &stored.jpeg));
        let decode = || (stored.clone(), picture::decode(stored).ok().map(Arc::new));
        let picture = self.stored.get_or_insert_with(decode).1.clone()?;
        Some(ShownPicture { picture, exec: stored.exec, is_exact: false })
    }
}

impl Drop for PictureFeed {
    fn drop(&mut self) {
        self.end_job();
    }
}

impl Exchange {
    fn next_wanted(&self) -> Option<(Exec, StateId)> {
        // A step that ran again after a rewind has the same state as before, but another execution.
        self.wanted
            .iter()
            .copied()
            .find(|&wanted| self.drawn.iter().all(|it| (it.0, it.1) != wanted))
    }

    fn add(&mut self, exec: Exec, id: StateId, picture: Option<Picture>) {
        let room = CACHED_BYTES / picture.as_ref().map_or(1, |it| it.rgb.len().max(1));
        let room = room.clamp(2 * AHEAD as usize, 256);
        self.drawn.drain(..(self.drawn.len() + 1).saturating_sub(room));
        self.drawn.push_back((exec, id, picture.map(Arc::new)));
    }
}

/// Waits until the window lacks a picture. `None` once the job has been cancelled.
fn await_wanted(
    exchange: &Mutex<Exchange>,
    news: &Condvar,
    job: &Progress,
) -> Option<(Exec, StateId, Arc<Progress>)> {
    let mut exchange = lock(exchange);
    loop {
        job.check().ok()?;
        if let Some((exec, id)) = exchange.next_wanted() {
            exchange.drawing = Arc::default();
            return Some((exec, id, exchange.drawing.clone()));
        }
        exchange = news.wait(exchange).unwrap_or_else(PoisonError::into_inner);
    }
}

fn lock(exchange: &Mutex<Exchange>) -> MutexGuard<'_, Exchange> {
    exchange.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The last stored picture of `exec` or of a step that led to it, and so of none that a rewind undid.
pub fn stored_picture_for(branch: &Branch, mut exec: Exec) -> Option<&StoredPicture> {
    let Branch { lanes, results, .. } = branch;
    loop {
        let stored = results.picture_near(exec)?;
        if stored.exec == exec || lanes.is_on_line(stored.exec) && lanes.is_on_line(exec) {
            return Some(stored);
        }
        exec = lanes.exec(exec).parent;
    }
}
