//! The input that a script has set up and that no frame or step has read yet.

use std::sync::Arc;

use tickscope_engine::{EdgeKind, Levels, MAX_AXES, MAX_SEATS, ReadEdge, TickInput};
use tickscope_format::{
    entry::Control,
    game::{ActionIndex, GameInfo},
};

#[derive(Default)]
pub struct PendingInput {
    /// The seat that input items apply to.
    seat: u8,
    pub edges: Vec<ReadEdge<ActionIndex>>,
    held: [Option<u64>; MAX_SEATS],
    axes: [[Option<i16>; MAX_AXES]; MAX_SEATS],
}

impl PendingInput {
    pub fn choose_seat(&mut self, seat: u8) -> Result<(), String> {
        if usize::from(seat) >= MAX_SEATS {
            return Err(format!("there is no seat {seat}; they run from 0 to {}", MAX_SEATS - 1));
        }
        self.seat = seat;
        Ok(())
    }

    pub fn read(
        &mut self,
        game: &GameInfo,
        action: &str,
        kinds: &[EdgeKind],
    ) -> Result<(), String> {
        let control = Control { seat: self.seat, action: game.action_named(action)? };
        self.edges.extend(kinds.iter().map(|&kind| control.edge(kind)));
        Ok(())
    }

    pub fn hold(&mut self, game: &GameInfo, actions: &[String]) -> Result<(), String> {
        let add =
            |mask: u64, action: &String| game.action_named(action).map(|index| mask | index.bit());
        self.held[usize::from(self.seat)] = Some(actions.iter().try_fold(0, add)?);
        Ok(())
    }

    pub fn set_axis(&mut self, game: &GameInfo, name: &str, value: f32) -> Result<(), String> {
        let axis = game.axes.iter().find(|axis| axis.name.eq_ignore_ascii_case(name));
        let axis = axis.ok_or_else(|| {
            let names: Vec<&str> = game.axes.iter().map(|axis| axis.name.as_str()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            format!("{} has no axis {name}; it has {names}", game.name)
        })?;
        if !(-axis.reach..=axis.reach).contains(&value) {
            return Err(format!(
                "{name} runs from -{0} to {0}, so it cannot be {value}",
                axis.reach
            ));
        }
        self.set_level(axis.number, axis.level_of(value))
    }

    pub fn set_level(&mut self, number: usize, level: i16) -> Result<(), String> {
        let axis = self.axes[usize::from(self.seat)].get_mut(number);
        *axis.ok_or_else(|| format!("axes are numbered from 0 to {}", MAX_AXES - 1))? = Some(level);
        Ok(())
    }

    /// Moves the pending held actions and axes into a frame's `levels`.
    pub fn take_levels(&mut self, levels: &mut Arc<[Levels; MAX_SEATS]>) {
        let mut wanted = **levels;
        for ((seat, held), axes) in wanted.iter_mut().zip(&mut self.held).zip(&mut self.axes) {
            seat.held = held.take().unwrap_or(seat.held);
            seat.axes = std::array::from_fn(|axis| axes[axis].take().unwrap_or(seat.axes[axis]));
        }
        if wanted != **levels {
            *levels = Arc::new(wanted);
        }
    }

    /// Takes all pending input as one step's complete input, independent of earlier steps.
    pub fn take_as_step(&mut self) -> TickInput {
        let (mut input, mut levels) = (TickInput::default(), Arc::default());
        self.take_levels(&mut levels);
        for (seat, levels) in input.seats.iter_mut().zip(levels.iter()) {
            (seat.held, seat.axes) = (levels.held, levels.axes);
        }
        for ReadEdge { edge, .. } in self.edges.drain(..) {
            let seat = &mut input.seats[usize::from(edge.seat)];
            *seat = match edge.kind {
                EdgeKind::Press => std::mem::take(seat).with_press(edge.action),
                EdgeKind::Release => std::mem::take(seat).with_release(edge.action),
            };
        }
        input
    }
}
