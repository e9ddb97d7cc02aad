//! Stores log entries, and converts a game's description and timers to their stored forms and back.

use std::borrow::Borrow;

use tickscope_engine::{
    Countdown, EdgeKind, Every, IgnoreReason, Levels, MAX_SEATS, ReadEdge, SeatInput, TickInput,
    sim::Role,
};

use super::types as stored;
use crate::{
    clock::{ClockChoice, ClockKind},
    entry::{CaptureEntry, Entry, Frame, RewindKind, StateChange},
    game::{ActionIndex, AxisInfo, ChannelInfo, GameInfo},
    tree::Timer,
};

/// Implements `From` both ways between a runtime type and a stored one. Variants and fields are
/// matched by name, so reordering the runtime type changes no byte, and a new field does not
/// compile until its stored form is decided.
macro_rules! convert {
    (enum $name:ident { $($variant:ident),+ $(,)? }) => {
        convert!(@enum $name, stored::$name, $($variant),+);
        convert!(@enum stored::$name, $name, $($variant),+);
    };
    (struct $runtime:ident as $stored:ident { $($field:ident $(: $how:expr)?),+ $(,)? }) => {
        convert!(@struct $runtime, stored::$stored, $($field $(: $how)?),+);
        convert!(@struct stored::$stored, $runtime, $($field $(: $how)?),+);
    };
    (@enum $from:ty, $to:ty, $($variant:ident),+) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                #[allow(unreachable_patterns, reason = "only the engine's enums may grow")]
                match value {
                    $(<$from>::$variant => Self::$variant,)+
                    other => unreachable!("{other:?} has no stored form"),
                }
            }
        }
    };
    (@struct $from:ty, $to:ty, $($field:ident $(: $how:expr)?),+) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self { $($field: $($how)?(value.$field)),+ }
            }
        }
    };
}

convert!(
    enum Role {
        Distance,
        Lap,
        Checkpoint,
        PositionX,
        PositionY,
    }
);
convert!(
    enum IgnoreReason {
        AlreadyDown,
        NoPress,
        KeyRepeat,
        OtherKey,
    }
);
convert!(
    enum ClockKind {
        Exact,
        Float,
        Loop,
    }
);
convert!(struct SeatInput as SeatInput { presses, released, held, axes });
convert!(struct AxisInfo as Axis { number, name, reach });
convert!(struct ChannelInfo as Channel { name, unit, role: convert_option });

/// Whether a game is captured or external is stored in a chunk of its own.
impl From<GameInfo> for stored::Game {
    fn from(info: GameInfo) -> Self {
        let GameInfo { name, steps_per_second, actions, axes, channels, flags, .. } = info;
        let (axes, channels) = (convert_list(axes), convert_list(channels));
        Self { name, steps_per_second, actions, axes, channels, flags }
    }
}

impl From<stored::Game> for GameInfo {
    fn from(game: stored::Game) -> Self {
        let stored::Game { name, steps_per_second, actions, axes, channels, flags } = game;
        let (axes, channels) = (convert_list(axes), convert_list(channels));
        Self { actions, axes, channels, flags, ..Self::bare(name, steps_per_second) }
    }
}

fn convert_option<A, B: From<A>>(option: Option<A>) -> Option<B> {
    option.map(B::from)
}

fn convert_list<A, B: From<A>>(list: Vec<A>) -> Vec<B> {
    list.into_iter().map(B::from).collect()
}

impl From<Timer> for stored::Timer {
    fn from(timer: Timer) -> Self {
        match timer {
            Timer::Countdown(Countdown { length, left }) => Self::Countdown { length, left },
            Timer::Every(Every { period, since }) => Self::Every { period, since },
        }
    }
}

impl From<stored::Timer> for Timer {
    fn from(timer: stored::Timer) -> Self {
        match timer {
            stored::Timer::Countdown { length, left } => {
                Self::Countdown(Countdown { length, left })
            }
            stored::Timer::Every { period, since } => Self::Every(Every { period, since }),
        }
    }
}

pub fn store_entries(entries: impl Iterator<Item: Borrow<Entry>>) -> Vec<stored::Entry> {
    let mut list = Vec::new();
    let mut levels = [Levels::default(); MAX_SEATS];
    for entry in entries {
        let entry = entry.borrow();
        if let Entry::Frame(Frame { levels: now, .. })
        | Entry::Capture(CaptureEntry::Start { levels: now, .. }) = entry
        {
            for seat in (0..MAX_SEATS).filter(|&seat| now[seat] != levels[seat]) {
                let Levels { held, axes } = now[seat];
                list.push(stored::Entry::Levels { seat: seat as u8, held, axes });
            }
            levels = **now;
        }
        list.push(match entry {
            &Entry::Frame(Frame { dt_ns, steps, dropped, alpha, by_pilot, ref edges, .. }) => {
                let edges = edges.iter().map(store_edge).collect();
                stored::Entry::Frame { dt_ns, steps, dropped, alpha, by_pilot, edges }
            }
            Entry::Step(input) => stored::Entry::Step(convert_list(TickInput::clone(input).into())),
            Entry::PauseGame => stored::Entry::PauseGame,
            Entry::Resume => stored::Entry::Resume,
            &Entry::Rewind { to, kind } => {
                stored::Entry::Rewind { to, resend_events: kind == RewindKind::ResendEvents }
            }
            Entry::State(change) => match StateChange::clone(change) {
                StateChange::Set { path, value } => stored::Entry::Set { path, value },
                StateChange::Load(tree) => stored::Entry::Load(tree),
                StateChange::Input(words) => stored::Entry::Input(words),
            },
            Entry::Config(text) => stored::Entry::Config(text.clone()),
            &Entry::Clock(ClockChoice { kind, cap, backlog }) => {
                stored::Entry::Clock { kind: kind.into(), cap, backlog }
            }
            Entry::Capture(entry) => match *entry {
                CaptureEntry::Start { number, is_again, .. } => {
                    stored::Entry::Start { number, is_again }
                }
                CaptureEntry::Skip(count) => stored::Entry::Skip(count),
                CaptureEntry::Recount => stored::Entry::Recount,
                CaptureEntry::Rate(rate) => stored::Entry::Rate(rate),
            },
        });
    }
    list
}

fn store_edge(&ReadEdge { edge, swallowed }: &ReadEdge<ActionIndex>) -> stored::Edge {
    let is_press = edge.kind == EdgeKind::Press;
    stored::Edge {
        seat: edge.seat,
        action: edge.action.0,
        is_press,
        ignored: swallowed.map(Into::into),
    }
}
