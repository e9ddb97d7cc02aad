//! Collects values on the game's thread, and moves them to a tape.

use serde::{Serialize, ser};
use tickscope_engine::End;

use super::{StateStart, Tape, serializer::Output};
use crate::{
    limits::{Limit, MAX_FIELDS},
    tree::{read::count_fields, walk::TreeError},
};

const UNSTEADY: &str = "its Serialize gave another result when it was called again";

pub struct TapeWriter {
    output: Box<Output>,
    end: End,
    states: Vec<StateStart>,
}

impl Default for TapeWriter {
    fn default() -> Self {
        Self { output: Box::default(), end: End::EMPTY, states: Vec::new() }
    }
}

impl TapeWriter {
    /// After an error, the writer holds part of a state and must not be used.
    pub fn write<T: Serialize + ?Sized>(&mut self, state: &T) -> Result<(), TreeError> {
        let output = &mut *self.output;
        let (forgets_shapes, shapes_before) =
            (output.shapes.forget_if_full(), output.shapes.new.len());
        output.tokens_in_all = 0;
        let Ok((end, shape)) = output.write(self.end, state) else {
            return Err(count_fields(state).err().unwrap_or_else(|| ser::Error::custom(UNSTEADY)));
        };
        if output.has_failed {
            return Err(ser::Error::custom(
                "its Serialize ignored an error, or left a map's entry half written",
            ));
        }
        // A field has at least one token. Its tree would take the writer's thread 100 bytes.
        if output.tokens_in_all > MAX_FIELDS && count_fields(state)? > MAX_FIELDS {
            return Err(ser::Error::custom(Limit::Fields));
        }
        let new_shapes = output.shapes.new.len() - shapes_before;
        self.states.push(StateStart { forgets_shapes, new_shapes, shape: shape.hash() });
        self.end = end;
        output.data.check_limit().map_err(ser::Error::custom)
    }

    /// Moves all that has been written to the end of `tape`.
    pub fn move_to(&mut self, tape: &mut Tape) {
        let (output, end) = (&mut *self.output, std::mem::replace(&mut self.end, End::EMPTY));
        output.data.move_to(end, &mut tape.data);
        tape.states.append(&mut self.states);
        tape.shape_bytes +=
            output.shapes.new.iter().map(|it| size_of_val(&*it.tokens)).sum::<usize>();
        tape.new_shapes.append(&mut output.shapes.new);
    }
}
