mod chunks;
mod crafted;
mod format_1;
mod indexed;

use std::sync::Arc;

use tickscope_engine::{SeatInput, TickInput};
use tickscope_fixtures::{piloted, racer, scripted, swarm, toy};
use tickscope_format::{entry::Entry, exec::Exec, game::ActionIndex, tree::Value};
use tickscope_run::{
    branch::Branch,
    host::host_for,
    job::Progress,
    recording::{
        OpenedRecording,
        test_files::{bytes_of, open_bytes as open},
    },
    run::Run,
    stored::StoredTrees,
};

/// `part` holds nothing but the beginning of `whole`.
#[track_caller]
fn assert_begins(whole: &Branch, part: &Branch) {
    let (a, b) = (&whole.results, &part.results);
    assert!(part.log.iter().eq(whole.log.range(0..part.log.len())));
    assert_eq!(b.len(), part.lanes.execs.len());
    for exec in (0..b.len()).map(Exec::at) {
        assert_eq!((a.hash(exec), a.flags(exec)), (b.hash(exec), b.flags(exec)));
        assert!(
            (0..a.channels()).all(|c| a.channel(exec, c).to_bits() == b.channel(exec, c).to_bits())
        );
        assert!(a.events.range(a.events_of(exec)).eq(b.events.range(b.events_of(exec))));
        for (path, lane) in &a.timers.lanes {
            assert_eq!(lane.at(exec), b.timers.get(path).and_then(|lane| lane.at(exec)));
        }
    }
    assert!(b.trees.iter().eq(a.trees.range(0..b.trees.len())));
}

/// Every kind of entry, in three branches, one of which has a config of its own.
fn varied_run() -> Run {
    let script = r#"Tap("Fuse"), Until(300), Press("Hit"), FrameMs(95.0), Cover, Frames(2), Resume,
        Config("(speed: 0.1)"), Until(310), Rewind(290), Tap("Trap"), Until(400), RewindAndResend(399)"#;
    let (mut replayer, first, _) = scripted(toy(), "47", script);
    let mut second = first.clone();
    second.truncate(250);
    let seat = SeatInput::default().with_press(ActionIndex(0)).with_axis(7, -300);
    second.push(Entry::Step(Arc::new(TickInput::default().with_seat(3, seat)))).unwrap();
    replayer.catch_up(&mut second, &Progress::default()).unwrap();
    let third = replayer.replay_under(
        &first.log,
        "(speed: 0.09144338512092887)".into(),
        false,
        &Progress::default(),
    );

    let mut run = Run::new(7, first);
    run.fork("second", second);
    run.fork("third", third.unwrap().0);
    run.current = 1;
    run.bookmark(12, "a note".into());
    run
}

#[test]
fn a_run_reads_back_whole() {
    let run = varied_run();
    let OpenedRecording { run: back, warning, .. } = open(&bytes_of(&run)).unwrap();
    assert_eq!((back.seed, back.current, &back.bookmarks, warning), (7, 1, &run.bookmarks, None));
    assert_eq!(back.branches.len(), 3);
    for (a, b) in run.branches.iter().zip(&back.branches) {
        assert_eq!(
            (&a.name, a.branch.log.len(), &a.branch.lanes.configs),
            (&b.name, b.branch.log.len(), &b.branch.lanes.configs)
        );
        assert_begins(&a.branch, &b.branch);
        assert_eq!(a.branch.results.trees.len(), b.branch.results.trees.len());
    }
    let (_, tree) = back.branches[2].branch.results.tree_near(Exec(1)).unwrap();
    let Value::Group(state) = tree else { panic!("not a struct") };
    assert_eq!(state.children[0].1, Value::F64(0.09144338512092887));
}

#[test]
fn configs_that_would_not_fit_one_chunk_together_are_saved() {
    let (_, mut branch, _) = scripted(toy(), "60", "");
    (0..3).for_each(|_| branch.push(Entry::Config(" ".repeat(11 << 20).into())).unwrap());
    let opened = open(&bytes_of(&Run::new(0, branch))).unwrap();
    assert_eq!((opened.run.branch().log.len(), opened.warning), (3, None));
}

#[test]
fn a_shared_beginning_is_stored_once() {
    let (_, branch) = piloted(racer(), 0, 3000, "60");
    let mut run = Run::new(0, branch.clone());
    let alone = bytes_of(&run).len();
    run.fork("copy", branch);
    assert!(bytes_of(&run).len() < alone + 100);
}

fn assert_true_or_refused(run: &Run, bytes: &[u8]) -> usize {
    let Ok(opened) = open(bytes) else { return 0 };
    assert!(opened.warning.is_some());
    for (whole, part) in run.branches.iter().zip(&opened.run.branches) {
        assert_begins(&whole.branch, &part.branch);
    }
    opened.run.branches.len()
}

#[test]
fn a_file_cut_or_damaged_anywhere_opens_to_a_true_beginning_or_not_at_all() {
    let (run, mut branches_seen) = (varied_run(), [false; 4]);
    let bytes = bytes_of(&run);
    // Every byte of the headers and the end, and a spread of those between.
    for place in
        (0..bytes.len()).filter(|place| *place < 300 || place + 60 > bytes.len() || place % 97 == 0)
    {
        branches_seen[assert_true_or_refused(&run, &bytes[..place])] = true;
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x41;
        assert_true_or_refused(&run, &damaged);
    }
    assert!(branches_seen[0] && branches_seen[1] && branches_seen[3]);
}

#[test]
fn a_part_of_a_file_holds_about_that_part_of_its_steps() {
    // Most of the swarm's file is state trees.
    for host in [racer(), swarm()] {
        let bytes = bytes_of(&Run::new(0, piloted(host, 0, 2048, "60").1));
        for quarters in 1..4 {
            let opened = open(&bytes[..bytes.len() * quarters / 4]).unwrap();
            let steps = opened.run.branch().lanes.steps();
            assert!(steps.abs_diff(512 * quarters as u64) <= 256, "{quarters}: {steps}");
        }
    }
}

#[test]
fn a_game_may_change_its_channels() {
    let mut recorded = (*racer().info).clone();
    recorded.channels.swap(0, 4);
    recorded.channels[1].name = "gone".into();
    recorded.actions.pop();
    let host = host_for(&[racer()], &Arc::new(recorded.clone())).unwrap();
    let (then, now) =
        (piloted(host, 0, 60, "60").1.results, piloted(racer(), 0, 60, "60").1.results);
    assert_eq!(then.channel(Exec(60), 4), now.channel(Exec(60), 0));
    assert!(then.channel(Exec(60), 1).is_nan());
}
