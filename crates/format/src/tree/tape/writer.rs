//! Collects values on the game's thread, and moves them to a tape.

use serde::{Serialize, ser};
use tickscope_engine::ByteBuffer;

use super::{
    NAME_SLOTS, Tape, TokenChange,
    serializer::{Ends, Output, Writer},
};
use crate::{
    limits::{Limit, MAX_FIELDS},
    tree::{read::count_fields, walk::TreeError},
};

/// Tokens are compared in pieces of this size.
const PIECE_BYTES: usize = 256;

pub struct TapeWriter {
    output: Box<Output>,
    end: Ends,
    /// Those of the last move.
    last_tokens: Vec<u8>,
}

impl Default for TapeWriter {
    fn default() -> Self {
        let output = Box::new(Output {
            tokens: ByteBuffer::default(),
            data: ByteBuffer::default(),
            names: [0; NAME_SLOTS],
            new_names: Vec::new(),
            moved: 0,
            has_failed: false,
        });
        Self { output, end: Ends::EMPTY, last_tokens: Vec::new() }
    }
}

impl TapeWriter {
    /// After an error, the writer holds part of a state and must not be used.
    pub fn write<T: Serialize + ?Sized>(&mut self, state: &T) -> Result<(), TreeError> {
        let start = self.output.tokens.len(self.end.tokens);
        let written = state.serialize(Writer::new(&mut self.output, self.end));
        // Only the slower walk knows the path to an error.
        self.end = written.map_err(|error| count_fields(state).err().unwrap_or(error))?;
        if self.output.has_failed {
            return Err(ser::Error::custom("its Serialize ignored an error"));
        }
        // A field has at least one token. Its tree would take the writer's thread 100 bytes.
        let tokens =
            self.output.tokens.len(self.end.tokens).saturating_sub(start) / size_of::<u16>();
        if tokens > MAX_FIELDS && count_fields(state)? > MAX_FIELDS {
            return Err(ser::Error::custom(Limit::Fields));
        }
        self.output
            .tokens
            .check_limit()
            .and(self.output.data.check_limit())
            .map_err(ser::Error::custom)
    }

    /// Moves all that has been written to the end of `tape`.
    pub fn move_to(&mut self, tape: &mut Tape) {
        let (output, end) = (&mut *self.output, std::mem::replace(&mut self.end, Ends::EMPTY));
        let end = Writer::new(output, end).store_tokens().end;
        output.data.take(end.data, |data| tape.data.extend_from_slice(data));
        tape.new_names.append(&mut output.new_names);
        output.tokens.take(end.tokens, |tokens| {
            let last = &mut self.last_tokens;
            let same_start = same_bytes(last.chunks(PIECE_BYTES), tokens.chunks(PIECE_BYTES));
            let [old, new] = [&last[same_start..], &tokens[same_start..]];
            let same_end = same_bytes(old.rchunks(PIECE_BYTES), new.rchunks(PIECE_BYTES));
            let new = &new[..new.len() - same_end];
            tape.changes.push(TokenChange { same_start, new: new.len(), same_end });
            tape.new_tokens.extend_from_slice(new);
            last.truncate(same_start);
            last.extend_from_slice(&tokens[same_start..]);
        });
        output.moved += self.last_tokens.len() as u64;
        tape.token_bytes += self.last_tokens.len();
    }
}

/// The length of the pieces that are equal, up to the first that differs.
fn same_bytes<'a>(a: impl Iterator<Item = &'a [u8]>, b: impl Iterator<Item = &'a [u8]>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(piece, _)| piece.len()).sum()
}
