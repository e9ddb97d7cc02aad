//! Keeps only the last part of a capture, in memory.

use std::{collections::VecDeque, path::Path, time::Duration};

use tickscope_format::{
    chunks::{Chunk, ChunkWriter},
    files::{atomic, error::FileError},
};

use crate::encoding::{CaptureEncoder, Checkpoint};

/// Old play is dropped in parts of this many steps, which fill a block.
const STEPS_PER_PART: usize = 128;

pub struct RecentChunks {
    steps_to_keep: usize,
    /// Never empty, oldest first.
    parts: VecDeque<Part>,
}

struct Part {
    start: Checkpoint,
    chunks: Vec<Chunk>,
}

impl RecentChunks {
    pub fn new(encoder: &mut CaptureEncoder, length: Duration, steps_per_second: u32) -> Self {
        let steps_to_keep = (length.as_secs_f64() * f64::from(steps_per_second)).ceil() as usize;
        encoder.is_kept_whole = false;
        let first = Part { start: encoder.checkpoint(), chunks: Vec::new() };
        // These start a file, and each checkpoint makes its own.
        encoder.take_chunks();
        Self { steps_to_keep: steps_to_keep.max(1), parts: [first].into() }
    }

    pub fn extend(&mut self, chunks: Vec<Chunk>) {
        self.parts.back_mut().expect("there is always a part").chunks.extend(chunks);
    }

    /// Call it between two frames.
    pub fn drop_old(&mut self, encoder: &mut CaptureEncoder) {
        let (execs, newest) = (encoder.execs(), &self.parts[self.parts.len() - 1]);
        if execs < newest.start.execs + STEPS_PER_PART {
            return;
        }
        let start = encoder.checkpoint();
        self.extend(encoder.take_chunks());
        self.parts.push_back(Part { start, chunks: Vec::new() });
        while self.parts.get(1).is_some_and(|next| execs - next.start.execs >= self.steps_to_keep) {
            self.parts.pop_front();
        }
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        atomic::replace(path, |sink| {
            let (mut file, start) = (ChunkWriter::new(sink)?, &self.parts[0].start);
            let chunks = self.parts.iter().flat_map(|part| &part.chunks);
            start.first_chunks(chunks.clone()).iter().try_for_each(|chunk| file.write(chunk))?;
            for mut chunk in chunks.cloned() {
                start.renumber(&mut chunk);
                file.write(&chunk)?;
            }
            file.finish(0, Vec::new())
        })
    }
}
