//! What a game's thread has taken down and the recorder's thread has not written yet.

use std::{mem, ops::Range, sync::Arc};

use super::{
    format::StepBlock,
    write::{ENTRIES_PER_CHUNK, STEPS_PER_CHUNK},
};
use crate::{
    history::{
        branch::Limit,
        log::Entry,
        results::{StepResults, is_tree_due},
        rows::Exec,
    },
    sim::{
        Game,
        host::{Fault, GameChannels, ReadableState, copy_of},
    },
};

/// Some entries with the evidence of their steps: one chunk to be.
pub struct PendingChunk<G> {
    entries: Vec<Entry>,
    results: StepResults,
    /// Those of `results` that the entries ran.
    execs: Range<usize>,
    /// States that are due a tree. A large one would take too long on the game's thread.
    sitters: Vec<(Exec, G)>,
}

impl<G: Game> PendingChunk<G> {
    /// Each tree follows by itself, since several large ones would not fit one chunk.
    pub fn into_stretches(mut self, probes: &GameChannels<G>) -> Result<Vec<StepBlock>, Fault> {
        let next = Exec::at(self.execs.end);
        let play = StepBlock::of_parts(self.entries.iter(), &self.results, self.execs);
        for (exec, game) in &self.sitters {
            self.results.add_tree(*exec, &probes.on(game))?;
        }
        let trees = self.results.trees.iter().map(|tree| StepBlock::of_tree(tree, next));
        Ok([play].into_iter().chain(trees).collect())
    }
}

pub struct PendingChunks<G> {
    full: Vec<PendingChunk<G>>,
    /// Its evidence runs ahead of its entries while a frame is under way.
    open: PendingChunk<G>,
    /// Counted over the whole run.
    execs: usize,
    entries: u64,
    last_tree: Option<usize>,
}

impl<G: Game> PendingChunks<G> {
    /// One that holds step 0.
    pub fn begin(game: &G, probes: &GameChannels<G>, channels: usize) -> Result<Self, Fault> {
        let results = StepResults::new(channels);
        let open = PendingChunk { entries: Vec::new(), results, execs: 0..1, sitters: Vec::new() };
        let mut notebook = Self { full: Vec::new(), open, execs: 0, entries: 0, last_tree: None };
        notebook.note_step(game, probes, Vec::new()).map(|()| notebook)
    }

    pub fn full_pages(&self) -> usize {
        self.full.len()
    }

    /// It counts once the entry that ran it is noted.
    pub fn note_step(
        &mut self,
        game: &G,
        probes: &GameChannels<G>,
        events: Vec<Arc<str>>,
    ) -> Result<(), Fault> {
        let (state, exec) = (probes.on(game), Exec::at(self.open.results.len()));
        let digest = state.digest()?;
        self.open.results.observe_but_tree(&state, digest, events)?;
        if is_tree_due(self.execs, self.last_tree, digest) {
            self.open.sitters.push((exec, copy_of(game)?));
            self.last_tree = Some(self.execs);
        }
        self.execs += 1;
        Ok(())
    }

    /// Returns whether it filled a page.
    pub fn note(&mut self, entry: Entry) -> Result<bool, Limit> {
        let open = &mut self.open;
        self.entries += 1;
        Limit::check(self.execs as u64 - 1, self.entries, open.results.channels())?;
        open.entries.push(entry);
        open.execs.end = open.results.len();
        let is_full = open.entries.len() >= ENTRIES_PER_CHUNK || open.execs.end >= STEPS_PER_CHUNK;
        if is_full {
            let (entries, results) = (Vec::with_capacity(STEPS_PER_CHUNK), open.results.sequel());
            let next = PendingChunk { entries, results, execs: 0..0, sitters: Vec::new() };
            self.full.push(mem::replace(open, next));
        }
        Ok(is_full)
    }

    pub fn take_full(&mut self) -> Vec<PendingChunk<G>> {
        mem::take(&mut self.full)
    }

    /// The full pages, and the whole entries of the open one.
    pub fn take_all(&mut self) -> Vec<PendingChunk<G>> {
        let (mut pages, open) = (self.take_full(), &mut self.open);
        if !open.entries.is_empty() || !open.execs.is_empty() {
            let end = open.execs.end;
            pages.push(PendingChunk {
                entries: mem::take(&mut open.entries),
                results: open.results.clone(),
                execs: mem::replace(&mut open.execs, end..end),
                sitters: open.sitters.extract_if(.., |(exec, _)| exec.index() < end).collect(),
            });
        }
        pages
    }
}
