//! Reads one step of a long recording, and as little else as it can.
//!
//! It only saves time. Wherever it gives `None`, reading the whole file has the answer or the error.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
    path::Path,
    sync::Arc,
};

use super::{
    read::read,
    run_builder::RunBuilder,
    v2::{
        Chunk, ChunkIndex, ChunkReader,
        types::{
            ARRANGE_TAG, FIRST_HASH_TAG, FIRST_NEEDED_TAG, FORK_TAG, IndexEntry, PLAY_TAG,
            ROOT_TAG, STATES_TAG,
        },
    },
};
use crate::{
    engine::StateHash,
    files::error::open_file,
    history::{
        job::Progress,
        replay::Replayer,
        run::Run,
        stored::{BlockPager, DecodedBlock, SceneDetail, StateBlock},
    },
    sim::{Scene, host::State, tree::Value},
};

/// Tickscope writes the game, the root and the first state in fewer.
const MAX_CHUNKS_TO_START: usize = 8;

/// A finished file with one branch, whose log has no rewind and no change of config or state. So
/// each step is the execution of that number, and has the first config.
pub struct IndexedRecording {
    index: ChunkIndex<File>,
    /// The run at its first state.
    pub start: Run,
    pub steps: u64,
}

#[derive(Debug, PartialEq)]
pub struct RecordedStep {
    pub hash: StateHash,
    pub events: Vec<Arc<str>>,
    pub tree: Value,
    /// Empty if none is stored.
    pub scene: Scene,
}

impl IndexedRecording {
    pub fn open(path: &Path) -> Option<Self> {
        let mut index = ChunkIndex::read(open_file(path).ok()?).ok()?;
        let entries = || index.entries.iter();
        let is_in_the_way = |entry: &IndexEntry| {
            entry.has_changes || matches!(entry.tag, FORK_TAG | ARRANGE_TAG | FIRST_NEEDED_TAG..)
        };
        if entries().any(is_in_the_way) || entries().filter(|it| it.tag == ROOT_TAG).count() != 1 {
            return None;
        }
        let plays = entries().filter(|entry| entry.tag == PLAY_TAG);
        let steps = plays.map(|entry| u64::from(entry.execs)).sum::<u64>().checked_sub(1)?;

        let mut builder = RunBuilder::default();
        for number in 0..index.entries.len().min(MAX_CHUNKS_TO_START) {
            builder.apply(index.chunk(number).ok()?).ok()?;
            if let Some(start) = builder.so_far() {
                return Some(Self { start: start.clone(), index, steps });
            }
        }
        None
    }

    /// From two chunks, if the step has a stored state.
    pub fn stored_step(&mut self, step: u64) -> Option<RecordedStep> {
        if step == 0 && self.index.entries.iter().any(|entry| entry.tag == FIRST_HASH_TAG) {
            return None;
        }
        let holds_it = |entry: &IndexEntry| {
            let row = step.checked_sub(entry.first_exec.into());
            entry.tag == STATES_TAG && row.is_some_and(|row| row < entry.execs.into())
        };
        let ((play, row), states) =
            (self.play_of(step)?, self.index.entries.iter().rposition(holds_it)?);
        let (Chunk::Play(play), Chunk::States(states)) =
            (self.index.chunk(play).ok()?, self.index.chunk(states).ok()?)
        else {
            return None;
        };
        let first_row = usize::from(states.first_row);
        let rows = first_row + usize::from(states.execs);
        let block =
            DecodedBlock::of(&StateBlock::in_memory(rows, SceneDetail::Player, states.block));
        let (block, block_row) = (block.ok()?, first_row + (step - states.first_exec) as usize);
        let events = play.events.into_iter().filter(|(exec, _)| *exec == row);
        Some(RecordedStep {
            hash: StateHash(u64::from_le_bytes(play.hashes[row as usize])),
            events: events.map(|(_, name)| name).collect(),
            tree: block.tree(block_row).ok()?,
            scene: block.scene(block_row).ok()?,
        })
    }

    /// The step's state, if this build loads its tree and gets the recorded hash.
    pub fn restore(&self, game: &mut Replayer, step: &RecordedStep) -> Option<State> {
        let config = game.host.can_restore.then(|| self.start.branch().lanes.config())?;
        game.restore(step.tree.clone(), config).ok().filter(|state| state.hash() == Ok(step.hash))
    }

    /// The run from its start to a little after `step`.
    pub fn read_through(mut self, step: u64, progress: &Progress) -> Option<Run> {
        let end = self.index.end_of(self.play_of(step)?.0);
        self.index.source.rewind().ok()?;
        let chunks = ChunkReader::new(BufReader::new(self.index.source.take(end))).ok()?;
        let (opened, position) =
            read(chunks, BlockPager::default(), end as usize, progress, &mut |_| {}).ok()?;
        let lanes = &opened.run.branch().lanes;
        (position?.offset() == end && lanes.is_straight() && lanes.steps() >= step)
            .then_some(opened.run)
    }

    /// The number of the chunk that has the step's results, and its row there.
    fn play_of(&self, mut step: u64) -> Option<(usize, u32)> {
        let mut plays = self.index.entries.iter().enumerate().filter(|(_, it)| it.tag == PLAY_TAG);
        plays.find_map(|(number, entry)| match step.checked_sub(entry.execs.into()) {
            Some(rest) => {
                step = rest;
                None
            }
            None => Some((number, step as u32)),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{
        files::recording::test_files::bytes_of,
        fixtures::{piloted, platformer, scripted, toy},
        history::{rows::Exec, source::Sources},
    };

    fn opened(bytes: &[u8]) -> Option<IndexedRecording> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        IndexedRecording::open(file.path())
    }

    fn step_of(run: &Run, step: u32) -> RecordedStep {
        let (results, exec) = (&run.branch().results, Exec(step));
        let events = results.events.range(results.events_of(exec)).map(|it| it.name.clone());
        let tree = results.stored_tree(exec).unwrap();
        let span = results.states.span_of(exec).unwrap();
        let scene =
            DecodedBlock::of(&span.block).unwrap().scene(span.row_of(exec.index())).unwrap();
        RecordedStep { hash: results.hash(exec), events: events.collect(), tree, scene }
    }

    fn with_states(steps: u64) -> Run {
        let (replayer, mut branch) = piloted(platformer(), 0, steps, "47");
        Sources::from(replayer).store_for_saving(&mut branch, &Progress::default());
        Run::new(0, branch)
    }

    #[test]
    fn each_step_is_as_in_the_whole_run() {
        let run = with_states(600);
        let mut file = opened(&bytes_of(&run)).unwrap();
        assert!(!run.branch().results.events.is_empty());
        assert!((0..=600).all(|step| file.stored_step(step.into()) == Some(step_of(&run, step))));
        assert_eq!((file.steps, file.stored_step(601)), (600, None));

        let start = file.read_through(300, &Progress::default()).unwrap();
        assert!((300..600).contains(&start.branch().lanes.steps()));
        assert!(run.branch().continues(start.branch()));
    }

    #[test]
    fn a_damaged_byte_never_gives_another_step() {
        let run = with_states(300);
        let (whole, mut outcomes) = (bytes_of(&run), [0, 0]);
        for place in (0..whole.len()).step_by(41).chain(whole.len() - 150..whole.len()) {
            let mut bytes = whole.clone();
            bytes[place] ^= 0x84;
            let step =
                opened(&bytes).and_then(|mut file| Some((file.steps, file.stored_step(290)?)));
            outcomes[usize::from(step.is_some())] += 1;
            assert!(step.is_none_or(|step| step == (300, step_of(&run, 290))), "byte {place}");
        }
        assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
        assert!(opened(&whole[..whole.len() - 1]).is_none());
    }

    #[test]
    fn a_file_whose_steps_are_not_its_executions_is_refused() {
        let run_of = |script| Run::new(0, scripted(toy(), "60", script).1);
        let mut forked = run_of("Until(20)");
        assert!(opened(&bytes_of(&forked)).is_some());
        forked.fork("Other", forked.branch().clone());
        forked.current = 0;
        for run in [forked, run_of("Until(20), Rewind(5), Until(30)")] {
            assert!(opened(&bytes_of(&run)).is_none());
        }
    }
}
