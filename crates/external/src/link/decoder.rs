//! Turns the bytes of a connection into notes and chunks.

use std::{
    collections::VecDeque,
    io::{self, BufRead},
    mem,
};

use tickscope_format::chunks::{Chunk, ChunkReader};
use tickscope_record::link::protocol::{MAX_MESSAGE_BYTES, Note, invalid, read_message};
use tickscope_run::logs::LogReader;

use super::{block_merger::BlockMerger, handshake::Encoding, update::Update};

/// Reads until the source ends or `deliver` fails. What is malformed is `InvalidData`.
pub fn read_updates(
    source: &mut impl BufRead,
    encoding: &Encoding,
    mut deliver: impl FnMut(Update) -> io::Result<()>,
) -> io::Result<()> {
    let mut merger = BlockMerger::default();
    let mut deliver = |update: Update| merger.pass_on(update, &mut deliver);
    match encoding {
        Encoding::Binary => read_binary(source, &mut deliver),
        Encoding::JsonLines(start) => read_lines(source, start, &mut deliver),
    }
}

fn read_binary(
    source: &mut impl BufRead,
    deliver: &mut impl FnMut(Update) -> io::Result<()>,
) -> io::Result<()> {
    let mut reader: Option<ChunkReader<VecDeque<u8>>> = None;
    while !source.fill_buf()?.is_empty() {
        let (notes, bytes) = read_message::<Notes>(source, MAX_MESSAGE_BYTES)?;
        let reader = match &mut reader {
            Some(reader) => {
                reader.source = bytes.into();
                reader
            }
            none => none.insert(ChunkReader::new(bytes.into()).map_err(invalid)?),
        };
        let mut chunks = Vec::new();
        while !reader.source.is_empty() {
            chunks.push(reader.read().map_err(invalid)?);
        }
        deliver(Update { notes: notes.0, chunks })?;
    }
    Ok(())
}

/// A game sends at most one note of each kind in a message. A long list would take much more
/// memory than its bytes do, so it is refused before it is read.
struct Notes(Vec<Note>);

impl<'de> serde::Deserialize<'de> for Notes {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        const MAX_NOTES: usize = 8;
        struct Visitor;
        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Notes;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a few notes")
            }

            fn visit_seq<A: serde::de::SeqAccess<'de>>(
                self,
                mut list: A,
            ) -> Result<Notes, A::Error> {
                let notes = std::iter::from_fn(|| list.next_element().transpose());
                let notes: Vec<Note> = notes.take(MAX_NOTES + 1).collect::<Result<_, _>>()?;
                let too_many = || serde::de::Error::invalid_length(MAX_NOTES + 1, &self);
                (notes.len() <= MAX_NOTES).then_some(Notes(notes)).ok_or_else(too_many)
            }
        }
        source.deserialize_seq(Visitor)
    }
}

fn read_lines(
    source: &mut impl BufRead,
    start: &[u8],
    deliver: &mut impl FnMut(Update) -> io::Result<()>,
) -> io::Result<()> {
    let (mut reader, mut chunks, mut has_step) = (LogReader::forwarding(), Vec::new(), false);
    let mut kinds_told = 0;
    if !start.is_empty() {
        reader.read(start).map_err(invalid)?;
    }
    loop {
        let piece = source.fill_buf()?;
        let length = piece.len();
        let read = if length == 0 { reader.read_last_line() } else { reader.read(piece) };
        source.consume(length);
        // The steps before a bad line are kept.
        chunks.extend(reader.take_chunks());
        has_step = has_step || chunks.iter().any(|chunk| matches!(chunk, Chunk::States(_)));
        if has_step && !chunks.is_empty() {
            deliver(Update { notes: Vec::new(), chunks: mem::take(&mut chunks) })?;
        }
        if has_step && reader.left_out().len() > kinds_told {
            kinds_told = reader.left_out().len();
            let text = Vec::from_iter(reader.left_out()).join("; ");
            deliver(Update { notes: vec![Note::Unread(text)], chunks: Vec::new() })?;
        }
        read.map_err(invalid)?;
        if length == 0 {
            return Ok(());
        }
    }
}
