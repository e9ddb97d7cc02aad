//! Checks stored entries and results, and gives them their runtime form.

use std::{collections::BTreeSet, sync::Arc};

use tickscope_engine::{
    Edge, EdgeKind, Levels, MAX_ACTIONS, MAX_SEATS, ReadEdge, SeatInput, StateHash, TickInput,
};
use tickscope_format::{
    chunks::{StepBlock, error::ReadError, types as stored},
    clock::ClockChoice,
    entry::{CaptureEntry, Entry, Frame, RewindKind, StateChange},
    exec::Exec,
    game::ActionIndex,
    results::{EventRow, StepResults},
    timers::{STORED_TIMERS, TimerChange},
};

/// A block whose entries and channels have their runtime form.
pub struct LoadedBlock {
    pub entries: Vec<Entry>,
    /// How many steps the entries run.
    pub steps: u64,
    values: Vec<f32>,
    rest: StepBlock,
}

impl LoadedBlock {
    /// Does the part of reading that needs no branch, so that another thread can do it.
    pub fn of(mut block: StepBlock) -> Result<Self, ReadError> {
        let steps = block.entries.iter().map(stored::Entry::steps).sum();
        let entries = load_entries(std::mem::take(&mut block.entries))?;
        let values = unpack_channels(&block.channels, block.hashes.len());
        Ok(Self { entries, steps, values, rest: block })
    }

    /// Adds the results of `execs` executions, or if they do not fit, nothing.
    pub fn append_results(
        self,
        execs: usize,
        results: &mut StepResults,
    ) -> Result<Vec<Entry>, ReadError> {
        check(&self.rest, execs, results)?;
        append_results(self.rest, &self.values, results);
        Ok(self.entries)
    }
}

fn check(block: &StepBlock, execs: usize, results: &StepResults) -> Result<(), ReadError> {
    let in_order = |numbers: Vec<u32>| {
        numbers.is_sorted() && numbers.last().is_none_or(|&last| (last as usize) < execs)
    };
    let paths: BTreeSet<&str> = block.timers.iter().map(|(path, _)| &**path).collect();
    let new_lanes = paths.iter().filter(|path| results.timers.get(path).is_none()).count();
    let first = results.len() as i64;
    let tree_execs = [results.trees.last().map_or(-1, |(last, _)| i64::from(last.0))]
        .into_iter()
        .chain(block.trees.iter().map(|(exec, _)| first + i64::from(*exec)))
        .chain([first + execs as i64]);
    let fits = block.hashes.len() == execs
        && block.flags.len() == execs
        && block.channels.len() == execs * results.channels() * 4
        && in_order(block.events.iter().map(|(exec, _)| *exec).collect())
        && tree_execs.is_sorted_by(|a, b| a < b)
        && in_order(block.first_timer_left_out.into_iter().collect())
        && paths.len() == block.timers.len()
        && results.timers.lanes.len() + new_lanes <= STORED_TIMERS
        && block
            .timers
            .iter()
            .all(|(_, changes)| in_order(changes.iter().map(|change| change.exec).collect()));
    if fits {
        Ok(())
    } else {
        Err(ReadError::invalid("a block of results does not fit its frames"))
    }
}

fn append_results(block: StepBlock, values: &[f32], results: &mut StepResults) {
    let first = results.len() as u32;
    let width = results.channels();
    for (exec, (hash, flags)) in block.hashes.into_iter().zip(block.flags).enumerate() {
        let hash = StateHash(u64::from_le_bytes(hash));
        results.push_row(hash, &values[exec * width..][..width], flags);
    }
    for (exec, name) in block.events {
        results.events.push(EventRow { exec: Exec(first + exec), name });
    }
    for (exec, tree) in block.trees {
        results.trees.push((Exec(first.strict_add_signed(exec)), tree));
    }
    let timers = &mut results.timers;
    for (path, changes) in block.timers {
        let Some(lane) = timers.find_or_add(&path, STORED_TIMERS) else { continue };
        for stored::TimerChange { exec, timer, counting } in changes {
            let change =
                TimerChange { exec: Exec(first + exec), timer: timer.map(Into::into), counting };
            timers.lanes[lane].1.changes.push(change);
        }
    }
    let left_out = block.first_timer_left_out.map(|exec| Exec(first + exec));
    timers.first_left_out = timers.first_left_out.or(left_out);
}

/// The values, row after row.
fn unpack_channels(planes: &[u8], rows: usize) -> Vec<f32> {
    let channels = planes.len().checked_div(4 * rows).unwrap_or(0);
    let mut values = vec![0.0; rows * channels];
    for channel in 0..channels {
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|plane| &planes[(channel * 4 + plane) * rows..][..rows]);
        let mut bits = 0_u32;
        for row in 0..rows {
            bits = bits.wrapping_add(u32::from_le_bytes([a[row], b[row], c[row], d[row]]));
            values[row * channels + channel] = f32::from_bits(bits);
        }
    }
    values
}

pub fn load_entries(list: Vec<stored::Entry>) -> Result<Vec<Entry>, ReadError> {
    let mut entries = Vec::with_capacity(list.len());
    let mut levels: Arc<[Levels; MAX_SEATS]> = Arc::default();
    for entry in list {
        entries.push(match entry {
            stored::Entry::Levels { seat, held, axes } => {
                let seat = Arc::make_mut(&mut levels).get_mut(usize::from(seat));
                *seat.ok_or_else(|| ReadError::invalid("no such seat"))? = Levels { held, axes };
                continue;
            }
            stored::Entry::Frame { dt_ns, steps, dropped, alpha, by_pilot, edges } => {
                if !(0.0..=1.0).contains(&alpha) {
                    return Err(ReadError::invalid("a frame's alpha is not between 0 and 1"));
                }
                let edges = edges.into_iter().map(load_edge).collect::<Result<_, _>>()?;
                let levels = levels.clone();
                Entry::Frame(Frame { dt_ns, steps, dropped, alpha, by_pilot, edges, levels })
            }
            stored::Entry::Step(seats) => {
                let input =
                    TickInput::try_from(Vec::from_iter(seats.into_iter().map(SeatInput::from)));
                Entry::Step(Arc::new(input.map_err(ReadError::invalid)?))
            }
            stored::Entry::PauseGame => Entry::PauseGame,
            stored::Entry::Resume => Entry::Resume,
            stored::Entry::Rewind { to, resend_events } => Entry::Rewind {
                to,
                kind: if resend_events { RewindKind::ResendEvents } else { RewindKind::HoldEvents },
            },
            stored::Entry::Config(text) => Entry::Config(text),
            stored::Entry::Set { path, value } => {
                Entry::State(Arc::new(StateChange::Set { path, value }))
            }
            stored::Entry::Load(tree) => Entry::State(Arc::new(StateChange::Load(tree))),
            stored::Entry::Input(words) => Entry::State(Arc::new(StateChange::Input(words))),
            stored::Entry::Clock { kind, cap, backlog } => {
                Entry::Clock(ClockChoice { kind: kind.into(), cap, backlog })
            }
            stored::Entry::Start { number, is_again } => {
                Entry::Capture(CaptureEntry::Start { number, levels: levels.clone(), is_again })
            }
            stored::Entry::Skip(count) => Entry::Capture(CaptureEntry::Skip(count)),
            stored::Entry::Recount => Entry::Capture(CaptureEntry::Recount),
            stored::Entry::Rate(rate) if rate.is_normal() && rate > 0.0 => {
                Entry::Capture(CaptureEntry::Rate(rate))
            }
            stored::Entry::Rate(_) => return Err(ReadError::invalid("its rate is not above 0")),
        });
    }
    Ok(entries)
}

fn load_edge(edge: stored::Edge) -> Result<ReadEdge<ActionIndex>, ReadError> {
    let stored::Edge { seat, action, is_press, ignored } = edge;
    if usize::from(seat) >= MAX_SEATS || usize::from(action) >= MAX_ACTIONS {
        return Err(ReadError::invalid("no such seat or action"));
    }
    let kind = if is_press { EdgeKind::Press } else { EdgeKind::Release };
    Ok(ReadEdge {
        edge: Edge { seat, action: ActionIndex(action), kind },
        swallowed: ignored.map(Into::into),
    })
}
