//! Pins the bytes of format 1. If one of these fails, fix the code and not the test.

use std::{fs, num::NonZeroU32, path::Path, sync::Arc};

use serde::Serialize;
use tickscope_engine::{
    Countdown, Edge, EdgeKind, Every, IgnoreReason, Levels, ReadEdge, SeatInput, TickInput,
    sim::Role,
};
use tickscope_format::{
    chunks::{Chunk, ChunkReader, StepBlock, store_entries, types as stored},
    clock::{ClockChoice, ClockKind},
    entry::{Entry, Frame, RewindKind},
    game::{ActionIndex, AxisInfo, ChannelInfo, GameInfo},
    tree::{Timer, Value},
};
use tickscope_run::recording::{
    load::load_entries,
    test_files::{open_bytes, plain},
};

fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap()
}

/// Each chunk of a file, with the bytes that it was decoded from.
fn chunks_of(file: &[u8]) -> Vec<(Chunk, Vec<u8>)> {
    let (mut reader, mut chunks) = (ChunkReader::new(file).unwrap(), Vec::new());
    loop {
        let payload = file.get(reader.position.offset() as usize + 12..).unwrap_or_default();
        let Ok(chunk) = reader.read() else { return chunks };
        chunks.push((chunk, miniz_oxide::inflate::decompress_to_vec(payload).unwrap()));
    }
}

#[test]
fn stored_files_convert_to_runtime_types_and_back_to_the_same_bytes() {
    for name in ["platformer", "racer", "swarm", "duel", "recovery"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/stored/1");
        let file = fs::read(folder.join(name).with_extension("tick")).unwrap();
        let run = open_bytes(&file).unwrap().run;
        let (mut roots, mut entries, mut execs) = (0, 0, 0);
        for (chunk, expected) in chunks_of(&file) {
            let again = match chunk {
                Chunk::Run { seed, game } => Chunk::Run { seed, game: GameInfo::from(game).into() },
                Chunk::Play(block) => {
                    for (_, tree) in &block.trees {
                        assert_eq!(
                            Value::from_bytes(tree).unwrap().to_bytes(),
                            &tree[..],
                            "{name}"
                        );
                    }
                    let loaded = load_entries(block.entries).unwrap();
                    let (first_entry, first_exec) = (entries, execs);
                    (entries, execs) = (entries + loaded.len(), execs + block.hashes.len());
                    // For the first branch, the results also go through the runtime's types.
                    Chunk::Play(if roots == 1 {
                        let branch = &run.branches[0].branch;
                        let whole = StepBlock::of_parts(
                            branch.log.range(first_entry..entries),
                            &branch.results,
                            first_exec..execs,
                        );
                        StepBlock { trees: block.trees, ..whole }
                    } else {
                        StepBlock { entries: store_entries(loaded.iter()), ..block }
                    })
                }
                other => {
                    roots += usize::from(matches!(other, Chunk::Root { .. } | Chunk::Fork { .. }));
                    other
                }
            };
            assert_eq!(plain(&again), expected, "{name}");
        }
        assert!(execs > 1, "{name}");
    }
}

#[test]
fn each_variant_has_the_number_in_the_manual() {
    let roles = [Role::Distance, Role::Lap, Role::Checkpoint, Role::PositionX, Role::PositionY];
    assert_eq!(bytes(&roles.map(stored::Role::from)), [0, 1, 2, 3, 4]);

    use IgnoreReason::{AlreadyDown, KeyRepeat, NoPress, OtherKey};
    let reasons = [AlreadyDown, NoPress, KeyRepeat, OtherKey];
    assert_eq!(bytes(&reasons.map(stored::IgnoreReason::from)), [0, 1, 2, 3]);

    let clocks = [ClockKind::Exact, ClockKind::Float, ClockKind::Loop];
    assert_eq!(bytes(&clocks.map(stored::ClockKind::from)), [0, 1, 2]);

    let timers = [
        Timer::Countdown(Countdown { length: 9, left: 8 }),
        Timer::Every(Every { period: 7, since: 6 }),
    ];
    assert_eq!(bytes(&timers.map(stored::Timer::from)), [0, 9, 8, 1, 7, 6]);
    assert_eq!(timers.map(|timer| Value::Timer(timer).to_bytes()), [[7, 0, 9, 8], [7, 1, 7, 6]]);
}

#[test]
fn a_game_has_the_bytes_in_the_manual() {
    let game = GameInfo {
        name: "g".into(),
        steps_per_second: 60,
        actions: vec!["a".into()],
        axes: vec![AxisInfo { number: 5, name: "x".into(), reach: 2.0 }],
        channels: vec![ChannelInfo { name: "c".into(), unit: "m".into(), role: Some(Role::Lap) }],
        flags: vec!["f".into()],
        ..GameInfo::bare("", 0)
    };
    let expected: [&[u8]; 5] = [
        &[0, 7, 1, b'g', 60],
        &[1, 1, b'a'],
        &[1, 5, 1, b'x', 0, 0, 0, 0x40],
        &[1, 1, b'c', 1, b'm', 1, 1],
        &[1, 1, b'f'],
    ];
    assert_eq!(plain(&Chunk::Run { seed: 7, game: game.into() }), expected.concat());
}

#[test]
fn each_entry_has_the_bytes_in_the_manual() {
    let edge = Edge { seat: 1, action: ActionIndex(2), kind: EdgeKind::Press };
    let edges = vec![ReadEdge { edge, swallowed: Some(IgnoreReason::OtherKey) }];
    let mut levels = [Levels::default(); 4];
    levels[1] = Levels { held: 4, axes: [-1, 0, 0, 0, 0, 0, 0, 1] };
    let levels = Arc::new(levels);
    let frame = Frame { dt_ns: 9, steps: 8, dropped: 7, alpha: 0.5, by_pilot: true, edges, levels };
    let seat = SeatInput::default().with_press(ActionIndex(5)).with_release(ActionIndex(1));
    let input = TickInput::default().with_seat(0, seat.with_held(&[ActionIndex(2)]));
    let clock = ClockChoice { kind: ClockKind::Loop, cap: NonZeroU32::new(4), backlog: false };

    let entries = [
        Entry::Frame(frame),
        Entry::Step(input.into()),
        Entry::PauseGame,
        Entry::Resume,
        Entry::Rewind { to: 9, kind: RewindKind::ResendEvents },
        Entry::Config("c".into()),
        Entry::Clock(clock),
    ];
    let expected: [&[u8]; 8] = [
        &[1, 1, 4, 1, 0, 0, 0, 0, 0, 0, 2],
        &[0, 9, 8, 7, 0, 0, 0, 0x3f, 1, 1, 1, 2, 1, 1, 3],
        &[2, 1, 1, 5, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0],
        &[3],
        &[4],
        &[5, 9, 1],
        &[6, 1, b'c'],
        &[7, 2, 1, 4, 0],
    ];
    let stored = store_entries(entries.iter());
    assert_eq!(stored.iter().map(bytes).collect::<Vec<_>>(), expected);
    assert_eq!(load_entries(stored).unwrap(), entries);
}
