//! Fills in a branch's stored states by replaying it or as it is played.

use std::ops::Range;

use tickscope_format::{
    exec::Exec,
    game::Fault,
    stored::{BlockBuilder, FlatState, MAX_ROWS, SceneDetail, StateSpan},
};

use super::Sources;
use crate::{
    branch::Branch,
    host::State,
    job::Progress,
    play::InputSource,
    replay::{CONTINUE, Halt, Replayer},
    schedule::Schedule,
    stored::BlockPager,
};

/// A state is small if its tree, with its names, takes at most this much.
const MAX_SMALL_TREE_BYTES: usize = 4096;
/// A part first replays from the keyframe before it, so parts are few and long.
const MAX_PARTS: usize = 16;
const MIN_PART_EXECS: usize = 4096;

/// Stores the tree and scene of each of `execs` that this build reproduces. The others keep what
/// they had. After a halt, the branch keeps all that was stored before it.
pub fn store_states(
    branch: &mut Branch,
    sources: &mut Sources,
    execs: Range<usize>,
    progress: &Progress,
) -> Result<(), Halt> {
    store_in_detail(branch, sources, execs, SceneDetail::Whole, progress)
}

impl Sources {
    /// Adds what every save holds: the last tree, and for a small state each step's tree with the
    /// player's shapes. If the game does not get that far, the save simply holds fewer.
    pub fn store_for_saving(&mut self, branch: &mut Branch, progress: &Progress) {
        let (Ok(game), false) = (&mut self.game, branch.info.is_external()) else { return };
        game.store_last_tree(branch, progress);
        let trees = &branch.results.trees;
        if !trees.is_empty() && trees.iter().all(|(_, tree)| tree.len() <= MAX_SMALL_TREE_BYTES) {
            _ = store_in_detail(branch, self, 0..usize::MAX, SceneDetail::Player, progress);
        }
    }
}

impl Replayer {
    /// As `play_until`. It stores small states on the way, so that `store_for_saving` need not play
    /// them again.
    pub fn play_for_saving(
        &mut self,
        branch: &mut Branch,
        last_step: u64,
        schedule: &Schedule,
        source: InputSource,
        progress: &Progress,
    ) -> Result<(), Halt> {
        let (pager, first) = (BlockPager::default(), branch.lanes.last_exec());
        let mut part =
            (!branch.info.is_external()).then(|| StoredPart::new(SceneDetail::Player, &pager));
        let is_small = |state: &State| {
            state.tree_to_store().is_ok_and(|it| it.to_bytes().len() <= MAX_SMALL_TREE_BYTES)
        };
        let mut store = |exec: Exec, state: &State| {
            let is_measured = (exec.index() - first.index()).is_multiple_of(MAX_ROWS);
            part.take_if(|part| {
                (is_measured && !is_small(state)) || part.add(exec, state).is_err()
            });
        };
        if let Ok(Some(state)) = self.recorded_state(branch, first, progress) {
            store(first, &state);
        }
        let played =
            self.play_until_watched(branch, last_step, schedule, source, progress, &mut store);
        let results = &mut branch.results;
        part.into_iter().flat_map(StoredPart::finish).for_each(|span| results.states.insert(span));
        // A frame that is too large has been taken back.
        results.states.remove(results.len()..usize::MAX);
        played
    }
}

fn store_in_detail(
    branch: &mut Branch,
    sources: &mut Sources,
    execs: Range<usize>,
    detail: SceneDetail,
    progress: &Progress,
) -> Result<(), Halt> {
    let Ok(game) = &sources.game else { return Ok(()) };
    let gaps = branch.results.states.gaps(execs.start..execs.end.min(branch.results.len()), detail);
    let (parts, pager) = (parts_of(&gaps), BlockPager::default());
    let store = |execs: &Range<usize>, progress: &Progress| {
        let mut part = StoredPart::new(detail, &pager);
        let result = part.fill(&mut game.clone(), branch, execs.clone(), progress);
        (part.finish(), result)
    };
    let stored = match &parts[..] {
        [only] => vec![store(only, progress)],
        parts => progress.map_parallel(parts, store),
    };
    let mut first_halt = Ok(());
    for (spans, result) in stored {
        spans.into_iter().for_each(|span| branch.results.states.insert(span));
        first_halt = first_halt.and(result);
    }
    first_halt
}

/// Cuts the work into parts for several cores. The cuts do not depend on the machine, so that a
/// run always gives the same file.
fn parts_of(gaps: &[Range<usize>]) -> Vec<Range<usize>> {
    let total: usize = gaps.iter().map(Range::len).sum();
    let len = total.div_ceil(MAX_PARTS).max(MIN_PART_EXECS).next_multiple_of(MAX_ROWS);
    let cut = |gap: Range<usize>| gap.clone().step_by(len).map(move |at| at..gap.end.min(at + len));
    gaps.iter().cloned().flat_map(cut).collect()
}

struct StoredPart<'a> {
    builder: BlockBuilder,
    state: FlatState,
    pager: &'a BlockPager,
    spans: Vec<StateSpan>,
    /// The execution after the builder's last.
    end: usize,
}

impl<'a> StoredPart<'a> {
    fn new(detail: SceneDetail, pager: &'a BlockPager) -> Self {
        let (state, spans) = Default::default();
        Self { builder: BlockBuilder::new(detail), state, pager, spans, end: 0 }
    }

    fn fill(
        &mut self,
        game: &mut Replayer,
        branch: &Branch,
        execs: Range<usize>,
        progress: &Progress,
    ) -> Result<(), Halt> {
        game.walk(&branch.lanes, execs.map(Exec::at), progress, &mut |exec, state, _| {
            if state.hash()? == branch.results.hash(exec) {
                self.add(exec, state)?;
            }
            CONTINUE
        })
    }

    fn add(&mut self, exec: Exec, state: &State) -> Result<(), Fault> {
        if self.builder.is_full() || exec.index() != self.end {
            self.end_block();
        }
        let scene = match self.builder.detail {
            SceneDetail::Player => state.draw_player(),
            SceneDetail::Whole => state.draw(state, 1.0),
        };
        state.flatten(&mut self.state)?;
        // A state that cannot be drawn is still worth reading.
        self.builder.push_flat(&self.state, scene.ok().as_ref());
        self.end = exec.index() + 1;
        Ok(())
    }

    fn finish(mut self) -> Vec<StateSpan> {
        self.end_block();
        self.spans
    }

    fn end_block(&mut self) {
        if let Some(block) = self.builder.take() {
            self.spans.push(StateSpan::whole(self.end - block.rows, self.pager.keep(block, 0)));
        }
    }
}
