use std::fs;

use tickscope_fixtures::{piloted, platformer, scripted, toy};
use tickscope_format::exec::Exec;
use tickscope_run::{
    job::Progress,
    recording::{test_files::bytes_of, *},
    run::Run,
    source::Sources,
    stored::{DecodedBlock, StoredTrees},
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
    let scene = DecodedBlock::of(&span.block).unwrap().scene(span.row_of(exec.index())).unwrap();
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
        let step = opened(&bytes).and_then(|mut file| Some((file.steps, file.stored_step(290)?)));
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
