//! Files with correct checksums that are built to cost far more than their size.

use tickscope_engine::EdgeKind;
use tickscope_format::{
    chunks::{
        Chunk, ChunkReader, ChunkWriter, Format, StepBlock, error::ReadError, types as stored,
    },
    entry::{Control, Frame},
};
use tickscope_run::recording::test_files::{file_of, open_in_little_memory, plain};

use super::*;

const OVER_BUDGET: &str = "128 times its size";

/// The toy game at step 0.
fn beginning() -> [Chunk; 3] {
    let (_, branch, _) = scripted(toy(), "60", "");
    [
        Chunk::Run { seed: 0, game: (*branch.info).clone().into() },
        Chunk::Root { name: String::new(), config: "()".into() },
        Chunk::Play(StepBlock::of_parts(branch.log.range(0..0), &branch.results, 0..1)),
    ]
}

/// Each of `chunks` as many times as it says. Returns what was opened, and why no more was.
fn open_crafted(chunks: &[(Chunk, usize)]) -> (Run, String) {
    let more = chunks.iter().flat_map(|(chunk, times)| std::iter::repeat_n(plain(chunk), *times));
    let all: Vec<_> = beginning().iter().map(plain).chain(more).collect();
    let old = open(&file_of(Format::One, all.clone())).unwrap();
    let new = open_in_little_memory(&file_of(Format::Two, all)).unwrap();
    assert_eq!(old.warning, new.warning);
    (old.run, old.warning.unwrap())
}

fn play(entries: impl IntoIterator<Item = stored::Entry>) -> Chunk {
    Chunk::Play(StepBlock { entries: entries.into_iter().collect(), ..StepBlock::default() })
}

fn pauses(count: usize) -> Chunk {
    play((0..count).map(|_| stored::Entry::PauseGame))
}

fn frame(dt_ns: u64, steps: u32, edges: usize) -> stored::Entry {
    let edge = |n| stored::Edge { seat: 0, action: 0, is_press: n % 2 == 0, ignored: None };
    let edges = (0..edges).map(edge).collect();
    stored::Entry::Frame { dt_ns, steps, dropped: 0, alpha: 0.0, by_pilot: false, edges }
}

fn fork(entries: u64) -> Chunk {
    Chunk::Fork { name: String::new(), parent: 0, entries }
}

#[test]
fn one_chunk_cannot_claim_much() {
    let steps = 700_000;
    let (hashes, flags, channels) = (vec![[0; 8]; steps], vec![0; steps], vec![0; 4 * steps]);
    let entries = vec![frame(1, steps as u32, 0)];
    let clock = stored::Entry::Clock { kind: stored::ClockKind::Loop, cap: None, backlog: true };
    for (chunk, cause) in [
        (pauses(600_000), OVER_BUDGET),
        (play([frame(1, 0, 200_000)]), OVER_BUDGET),
        (play([stored::Entry::Config("x".repeat(2 << 20).into())]), OVER_BUDGET),
        (
            Chunk::Play(StepBlock { entries, hashes, flags, channels, ..StepBlock::default() }),
            OVER_BUDGET,
        ),
        (play([clock, frame(u64::MAX, 0, 0)]), OVER_BUDGET),
        (play([frame(1, u32::MAX, 0)]), "10 million steps"),
        (play([frame(1, 1, 0)]), "does not fit"),
        (fork(1), "out of place"),
        (
            Chunk::End { current: 0, bookmarks: vec![(2, "".into()), (1, "".into())] },
            "out of order",
        ),
    ] {
        let (run, warning) = open_crafted(&[(chunk, 1)]);
        assert!(warning.contains(cause), "{warning}");
        assert_eq!((run.branches.len(), run.branch().log.len()), (1, 0));
    }
}

#[test]
fn nor_can_many_chunks() {
    let (run, warning) = open_crafted(&[(pauses(100_000), 8)]);
    assert!(warning.contains(OVER_BUDGET) && run.branch().log.len() <= 500_000, "{warning}");

    let (run, warning) = open_crafted(&[(fork(0), 2000)]);
    assert!(warning.contains(OVER_BUDGET) && run.branches.len() < 1100, "{warning}");
}

#[test]
fn a_fork_pays_for_what_it_reads_again_and_what_it_copies() {
    let reads_again = [(pauses(30_000), 1), (fork(29_999), 100)];
    let copies = [(play([frame(1, 0, 60_000)]), 1), (pauses(1000), 40), (fork(40_001), 100)];
    for chunks in [&reads_again[..], &copies] {
        let (run, warning) = open_crafted(chunks);
        assert!(
            warning.contains(OVER_BUDGET) && (2..20).contains(&run.branches.len()),
            "{warning}"
        );
    }
}

#[test]
fn a_tree_belongs_to_a_step_that_is_there_and_has_none() {
    for exec in [i32::MIN, -2, -1, 0] {
        let block = StepBlock { trees: vec![(exec, [0].into())], ..StepBlock::default() };
        assert!(open_crafted(&[(Chunk::Play(block), 1)]).1.contains("does not fit"));
    }
}

#[test]
fn a_huge_name_is_refused() {
    let mut game = (*toy().info).clone();
    game.actions[1] = "x".repeat(257);
    let refusal = open(&file_of(Format::Two, [plain(&Chunk::Run { seed: 0, game: game.into() })]))
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("257 bytes in one name"), "{refusal}");
}

#[test]
fn a_tree_that_is_too_deep_or_claims_a_long_list_is_no_tree() {
    let nested = |depth| [[8, 1, 0, 1, 1, 0].repeat(depth), vec![0]].concat();
    assert!(Value::from_bytes(&nested(256)).is_some());
    assert!(Value::from_bytes(&nested(200_000)).is_none());
    assert!(Value::from_bytes(&[8, 1, 0, 0xff, 0xff, 0xff, 0xff, 0x7f, 1, 0, 0]).is_none());
}

#[test]
fn a_newer_format_says_so() {
    let mut bytes = file_of(Format::Three, beginning().iter().map(plain));
    bytes[8] += 1;
    assert!(matches!(open(&bytes), Err(ReadError::NewerFormat { found: 4, .. })));
}

#[test]
fn a_run_that_packs_very_small_opens_whole() {
    let (_, mut branch, _) = scripted(toy(), "60", "");
    branch.push(Entry::Config("x".repeat(2 << 20).into())).unwrap();
    let edges = vec![Control::first_seat(ActionIndex(0)).edge(EdgeKind::Release); 200_000];
    let levels = Arc::default();
    let busy = Frame { dt_ns: 1, steps: 0, dropped: 0, alpha: 0.0, by_pilot: false, edges, levels };
    branch.push(Entry::Frame(busy)).unwrap();
    let opened = open(&bytes_of(&Run::new(0, branch.clone()))).unwrap();
    assert_eq!(opened.warning, None);
    assert!(opened.run.branch().log.iter().eq(branch.log.iter()));

    let mut bytes = Vec::new();
    let mut writer = ChunkWriter::new(&mut bytes).unwrap();
    let forks = (0..2000).map(|_| fork(0));
    beginning().into_iter().chain(forks).for_each(|chunk| writer.write(&chunk).unwrap());
    assert_eq!(open(&bytes).unwrap().run.branches.len(), 2001);
}

#[test]
fn ordinary_play_earns_more_than_it_spends() {
    let spare_after = |steps| {
        let bytes = bytes_of(&Run::new(0, piloted(racer(), 0, steps, "144").1));
        let mut reader = ChunkReader::new(&bytes[..]).unwrap();
        while reader.read().is_ok() {}
        reader.position.max_unpacked_bytes(0)
    };
    assert!(spare_after(1000) > spare_after(100));
}
