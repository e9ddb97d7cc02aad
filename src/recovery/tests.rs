use std::{
    fs,
    path::Path,
    sync::{Arc, mpsc},
    time::{Duration, SystemTime},
};

use proptest::prelude::*;
use tickscope_fixtures::{begin, piloted, platformer, seeded_cases, toy};
use tickscope_format::entry::{Entry, RewindKind};
use tickscope_run::{
    job::Progress,
    play::InputSource,
    recording::{self, Journal},
    replay::Replayer,
    run::Run,
    schedule::Schedule,
};

use super::{Autosaver, UnsavedRun, unsaved_runs};

fn read(path: &Path) -> Run {
    recording::open(path, &Progress::default()).unwrap().run
}

fn autosaver(root: &Path) -> Autosaver {
    Autosaver::new(root, Arc::new(|| {}))
}

fn toy_run(steps: u64) -> Run {
    Run::new(0, piloted(toy(), 0, steps, "60").1)
}

/// By plain comparison, which shares nothing with the journal's own.
#[track_caller]
fn assert_equal(a: &Run, b: &Run) {
    let outline = |run: &Run| {
        let names: Vec<_> = run.branches.iter().map(|named| named.name.clone()).collect();
        (run.seed, run.current, run.bookmarks.clone(), names)
    };
    assert_eq!(outline(a), outline(b));
    for (a, b) in a.branches.iter().zip(&b.branches).map(|(a, b)| (&a.branch, &b.branch)) {
        assert_eq!(a.lanes.configs, b.lanes.configs);
        assert!(a.log.iter().eq(b.log.iter()));
        assert!(a.results.hashes.iter().eq(b.results.hashes.iter()));
        assert!(a.results.events.iter().eq(b.results.events.iter()));
    }
}

fn play_on(replayer: &mut Replayer, run: &mut Run, steps: u64) {
    let (last, schedule) = (run.branch().lanes.steps() + steps, Schedule::rate(47));
    let progress = Progress::default();
    replayer.play_until(run.branch_mut(), last, &schedule, InputSource::Pilot, &progress).unwrap();
}

/// One of the things that the window does to a run.
fn change(replayer: &mut Replayer, run: &mut Run, undo: &mut Vec<Run>, kind: u8, number: usize) {
    let (mut branch, index) = (run.branch().clone(), number % run.branches.len());
    undo.push(run.clone());
    match kind {
        0..=2 => play_on(replayer, run, number as u64 % 40),
        3 => {
            branch.truncate(number % (branch.log.len() + 1));
            run.fork("cut", branch);
        }
        4 => {
            let to = number as u64 % (branch.lanes.steps() + 1);
            branch.push(Entry::Rewind { to, kind: RewindKind::HoldEvents }).unwrap();
            run.fork("rewound", branch);
        }
        5 => {
            let config = replayer.host.built_in_config.replace("2.6", &format!("2.{index}"));
            let again =
                replayer.replay_under(&branch.log, config.into(), false, &Progress::default());
            run.branches[index].branch = again.unwrap().0;
        }
        6 => run.delete(index),
        7 => run.current = index,
        8 => run.branches[index].name = format!("name {number}"),
        9 => run.bookmark(number as u64 % 3, format!("note {number}")),
        10 => run.bookmarks.clear(),
        _ => *run = undo[number % undo.len()].clone(),
    }
}

proptest! {
    #![proptest_config(seeded_cases(24))]

    #[test]
    fn a_journal_follows_any_changes_by_growing(
        changes in prop::collection::vec((0..12_u8, 0..1000_usize, any::<bool>()), 1..30),
    ) {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        let path = folder.path().join("run.tick");
        let (mut replayer, branch) = begin(platformer(), 3);
        let (mut run, mut undo) = (Run::new(3, branch), Vec::new());
        let mut journal = Journal::create(&path, &run, None, &progress).unwrap();
        for (kind, number, is_written) in changes {
            change(&mut replayer, &mut run, &mut undo, kind, number);
            if is_written {
                let before = fs::read(&path).unwrap();
                journal = journal.update(&run, &progress).unwrap();
                assert!(fs::read(&path).unwrap().starts_with(&before));
                assert_equal(&read(&path), &run);
            }
        }
    }

    #[test]
    fn a_journal_continues_a_saved_or_opened_file(
        changes in prop::collection::vec((0..12_u8, 0..1000_usize), 2..20),
    ) {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        let [saved_path, path] = ["saved.tick", "run.tick"].map(|name| folder.path().join(name));
        let (mut replayer, branch) = begin(platformer(), 3);
        let (mut run, mut undo) = (Run::new(3, branch), Vec::new());
        let mut base = recording::save(&run, &saved_path, &progress).unwrap();
        for (kind, number) in changes {
            change(&mut replayer, &mut run, &mut undo, kind, number);
            Journal::create(&path, &run, Some(&base), &progress).unwrap();
            assert_equal(&read(&path), &run);
            let file_of = |path| recording::open(path, &progress).unwrap().file.unwrap();
            base = match number % 4 {
                0 => recording::save(&run, &saved_path, &progress).unwrap(),
                1 => file_of(&saved_path),
                2 => file_of(&path),
                _ => base,
            };
        }
    }
}

#[test]
fn the_first_change_to_a_saved_run_encodes_no_step_again_unless_the_file_has_changed() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let [saved_path, path] = ["saved.tick", "run.tick"].map(|name| folder.path().join(name));
    let mut run = toy_run(600);
    let saved = recording::save(&run, &saved_path, &progress).unwrap();
    let opened = recording::open(&saved_path, &progress).unwrap().file.unwrap();
    run.bookmark(5, "the first change".into());

    // Encoding any step fails under this.
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(Journal::create(&path, &run, None, &cancelled).is_err());
    for base in [&saved, &opened] {
        Journal::create(&path, &run, Some(base), &cancelled).unwrap();
        assert_equal(&read(&path), &run);
    }

    recording::save(&toy_run(900), &saved_path, &progress).unwrap();
    Journal::create(&path, &run, Some(&saved), &progress).unwrap();
    assert_equal(&read(&path), &run);
}

#[test]
fn a_journal_adds_only_what_is_new_and_drops_what_is_gone() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join("run.tick");
    let size = || path.metadata().unwrap().len();
    let (mut replayer, branch) = piloted(toy(), 0, 9000, "60");
    let mut run = Run::new(0, branch);
    let mut journal = Journal::create(&path, &run, None, &progress).unwrap();
    let whole = size();

    journal = journal.update(&run, &progress).unwrap();
    assert_eq!(size(), whole);
    let mut cut = run.branch().clone();
    cut.truncate(5000);
    run.fork("cut", cut);
    play_on(&mut replayer, &mut run, 10);
    journal = journal.update(&run, &progress).unwrap();
    assert!(size() < whole + 1000, "{} after {whole}", size());
    assert_equal(&read(&path), &run);

    // As when a number is dragged: each value replaces the branch of the one before.
    let old = run.branches[0].branch.clone();
    let drafts = ["(speed: 2.0)", "(speed: 3.0)"]
        .map(|config| replayer.replay_under(&old.log, config.into(), false, &progress).unwrap().0);
    let mut sizes = Vec::new();
    for draft in drafts.iter().cycle().take(12) {
        *run.branch_mut() = draft.clone();
        journal = journal.update(&run, &progress).unwrap();
        sizes.push(size());
    }
    assert!(!sizes.is_sorted(), "{sizes:?}");
    assert_equal(&read(&path), &run);
}

#[test]
fn a_run_is_offered_only_once_its_autosaver_is_gone_and_to_one_window() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    let (mut first, mut second) = (autosaver(root), autosaver(root));
    first.keep(&toy_run(10), "first", None);
    second.keep(&toy_run(20), "second", None);
    let has_run = |dir: &fs::DirEntry| dir.path().join("run.tick").exists();
    while fs::read_dir(root).unwrap().flatten().filter(has_run).count() < 2 {
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(unsaved_runs(root), []);

    second.keep(&toy_run(25), "second", None);
    drop(second);
    let unsaved = wait_for_left_runs(root, 1).remove(0);
    assert_eq!(
        (&*unsaved.label.title, &*unsaved.label.sim, unsaved.label.steps),
        ("second", "toy", 25)
    );
    let dir = unsaved.claim().unwrap();
    assert_equal(&read(&dir.run_path()), &toy_run(25));
    assert_eq!(unsaved.claim().unwrap_err().cause, "another window has taken this run");
    assert_eq!(unsaved_runs(root), []);

    dir.remove().unwrap();
    assert_eq!(unsaved.claim().unwrap_err().cause, "another window has taken this run");
    first.forget();
    drop(first);
    assert_eq!(fs::read_dir(root).unwrap().count(), 0);
}

#[test]
fn a_failure_is_reported_once_and_the_run_is_written_when_it_can_be() {
    let folder = tempfile::tempdir().unwrap();
    let (root, (waker, woken)) = (folder.path().join("root"), mpsc::channel());
    fs::write(&root, "in the way").unwrap();
    let mut autosaver = Autosaver::new(&root, Arc::new(move || _ = waker.send(())));
    autosaver.keep(&toy_run(1), "toy", None);
    woken.recv().unwrap();
    assert_eq!(autosaver.failure().unwrap().path, root);

    fs::remove_file(&root).unwrap();
    autosaver.keep(&toy_run(2), "toy", None);
    drop(autosaver);
    assert!(woken.try_recv().is_err());
    assert_eq!(wait_for_left_runs(&root, 1)[0].label.steps, 2);
}

#[test]
fn a_run_without_its_label_is_offered_and_an_old_folder_without_its_run_is_cleared() {
    let root = tempfile::tempdir().unwrap();
    autosaver(root.path()).keep(&toy_run(3), "toy", None);
    wait_for_left_runs(root.path(), 1);
    let dir = fs::read_dir(&root).unwrap().next().unwrap().unwrap().path();
    fs::write(dir.join("label.ron"), "").unwrap();
    assert_eq!(unsaved_runs(root.path())[0].label.title, "");

    fs::remove_file(dir.join("run.tick")).unwrap();
    assert!(unsaved_runs(root.path()).is_empty() && dir.exists());
    let lock = fs::File::options().write(true).open(dir.join("lock")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();
    drop(lock);
    assert!(unsaved_runs(root.path()).is_empty() && !dir.exists());
}

/// A process that another test is starting holds a copy of every lock for a moment.
pub fn wait_for_left_runs(shelf: &Path, count: usize) -> Vec<UnsavedRun> {
    let listings = (0..5000).map(|_| unsaved_runs(shelf));
    let mut listings = listings.inspect(|_| std::thread::sleep(Duration::from_millis(2)));
    listings.find(|runs| runs.len() == count).expect("so many runs are left")
}
