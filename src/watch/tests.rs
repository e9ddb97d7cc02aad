use std::{
    fs,
    io::Write,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
};

use tempfile::TempDir;
use tickscope_format::files::atomic::replace;
use tickscope_run::{file_kind::FileKind, job::Progress, recording, stored::StoredTrees};

use super::*;

const TIMEOUT: Duration = Duration::from_secs(20);

struct Watching {
    watcher: FileWatcher,
    wakes: Receiver<()>,
}

impl Watching {
    fn on(path: &Path, polls: bool) -> Self {
        let (wake, wakes) = mpsc::channel();
        let watcher =
            FileWatcher::start(path, polls, move || wake.send(()).unwrap_or_default()).unwrap();
        // Its first looks would find a change without being told of it.
        thread::sleep(Duration::from_millis(150));
        Self { watcher, wakes }
    }

    fn next(&mut self) -> FileContent {
        loop {
            self.wakes.recv_timeout(TIMEOUT).expect("the watcher never woke us");
            if let Some(content) = self.watcher.poll() {
                return content;
            }
        }
    }

    /// On a slow machine, any stage of a save may be seen before its end.
    fn reaches(&mut self, text: &str) {
        while self.next().as_deref() != Ok(text) {}
    }

    fn stays_quiet(&mut self) {
        assert_eq!(self.wakes.recv_timeout(2 * ERROR_DELAY), Err(RecvTimeoutError::Timeout));
        assert_eq!(self.watcher.poll(), None);
    }
}

/// Runs each case with the system's events, and as on a network mount.
macro_rules! both_ways {
    ($($(#[$only:meta])* $case:ident,)*) => {
        mod by_events { $(#[test] $(#[$only])* fn $case() { super::$case(false) })* }
        mod by_polling { $(#[test] $(#[$only])* fn $case() { super::$case(true) })* }
    };
}

both_ways! {
    each_write_in_place_and_each_rename_is_a_reload,
    a_file_that_is_briefly_gone_or_empty_is_no_error,
    a_file_that_stays_gone_is_an_error_until_it_returns,
    a_file_may_start_out_broken_but_needs_a_folder,
    a_burst_ends_with_its_last_save,
    reads_neighbours_and_our_own_saves_are_not_changes,
    a_late_note_does_not_hide_a_later_save,
    dropping_it_ends_its_thread,
    #[cfg(unix)] a_link_is_followed_to_wherever_it_points,
    #[cfg(unix)] a_linked_folder_is_followed_to_wherever_it_points,
    a_grandparent_may_be_renamed_and_made_again,
    a_save_that_leaves_the_version_as_it_was_is_noticed,
    #[cfg(unix)] a_relative_path_works,
}

fn config() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.ron");
    fs::write(&path, "(first)").unwrap();
    (folder, path)
}

fn rename_over(path: &Path, text: &str) {
    replace(path, |out| out.write_all(text.as_bytes())).unwrap();
}

fn each_write_in_place_and_each_rename_is_a_reload(polls: bool) {
    let (_folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    for round in 0..3 {
        rename_over(&path, &format!("(renamed: {round})"));
        assert_eq!(watching.next(), Ok(format!("(renamed: {round})")));
    }
    for round in 0..3 {
        fs::write(&path, format!("(written: {round})")).unwrap();
        watching.reaches(&format!("(written: {round})"));
    }
}

fn a_file_that_is_briefly_gone_or_empty_is_no_error(polls: bool) {
    let (_folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    let starts: [fn(&Path) -> std::io::Result<()>; 3] = [
        |path| fs::write(path, ""),
        |path| fs::remove_file(path),
        |path| fs::rename(path, path.with_extension("bak")),
    ];
    for (round, start_saving) in starts.into_iter().enumerate() {
        for pause in [Duration::from_millis(20), Duration::from_millis(90)] {
            let (text, started) = (format!("({round}, {pause:?})"), Instant::now());
            start_saving(&path).unwrap();
            thread::sleep(pause);
            fs::write(&path, &text).unwrap();
            if started.elapsed() < ERROR_DELAY {
                assert_eq!(watching.next(), Ok(text));
            } else {
                watching.reaches(&text);
            }
        }
    }
}

fn a_file_that_stays_gone_is_an_error_until_it_returns(polls: bool) {
    let (folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(watching.next(), Err(FileError::new(&path, "no such file or folder")));
    fs::create_dir(&folder).unwrap();
    for text in ["(first)", "(and watched again)"] {
        rename_over(&path, text);
        assert_eq!(watching.next().unwrap(), text);
    }
}

fn a_file_may_start_out_broken_but_needs_a_folder(polls: bool) {
    let (folder, path) = config();
    fs::write(&path, "").unwrap();
    let mut watching = Watching::on(&path, polls);
    for text in ["(half", "(fixed)"] {
        rename_over(&path, text);
        assert_eq!(watching.next().unwrap(), text);
    }
    let nowhere = FileWatcher::new(&folder.path().join("a/b.ron"), || ());
    assert_eq!(nowhere.err().unwrap().cause, "no such file or folder");
}

fn a_burst_ends_with_its_last_save(polls: bool) {
    let (_folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    for save in 0..=100 {
        fs::write(&path, format!("({save})")).unwrap();
        thread::sleep(Duration::from_millis(1));
    }
    watching.reaches("(100)");
}

fn reads_neighbours_and_our_own_saves_are_not_changes(polls: bool) {
    let (folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    fs::read(&path).unwrap();
    fs::write(folder.path().join("other.ron"), "(other)").unwrap();
    rename_over(&path, "(first)");
    watching.stays_quiet();

    rename_over(&path, "(ours)");
    watching.watcher.note_own_save("(ours)");
    // The watcher may have been quicker than the note.
    let _ = watching.wakes.recv_timeout(ERROR_DELAY);
    watching.stays_quiet();

    rename_over(&path, "(first)");
    assert_eq!(watching.next().unwrap(), "(first)");
}

fn a_late_note_does_not_hide_a_later_save(polls: bool) {
    let (_folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    rename_over(&path, "(theirs)");
    watching.wakes.recv_timeout(TIMEOUT).unwrap();
    watching.watcher.note_own_save("(ours)");
    assert_eq!(watching.next().unwrap(), "(theirs)");
}

fn dropping_it_ends_its_thread(polls: bool) {
    let (_folder, path) = config();
    let Watching { watcher, wakes } = Watching::on(&path, polls);
    drop(watcher);
    assert_eq!(wakes.recv_timeout(TIMEOUT), Err(RecvTimeoutError::Disconnected));
}

#[cfg(unix)]
fn a_link_is_followed_to_wherever_it_points(polls: bool) {
    use std::os::unix::fs::symlink;

    let ((_first, target), (_second, next_target)) = (config(), config());
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link.ron");
    symlink(&target, &link).unwrap();
    let mut watching = Watching::on(&link, polls);
    rename_over(&target, "(target)");
    assert_eq!(watching.next().unwrap(), "(target)");

    fs::remove_file(&link).unwrap();
    symlink(&next_target, &link).unwrap();
    watching.reaches("(first)");
    rename_over(&next_target, "(next target)");
    assert_eq!(watching.next().unwrap(), "(next target)");
}

#[cfg(unix)]
fn a_linked_folder_is_followed_to_wherever_it_points(polls: bool) {
    use std::os::unix::fs::symlink;

    let ((first, _), (second, next_target)) = (config(), config());
    fs::write(&next_target, "(second)").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [link, next_link] = ["current", "next"].map(|name| folder.path().join(name));
    symlink(&first, &link).unwrap();
    let mut watching = Watching::on(&link.join("config.ron"), polls);

    symlink(&second, &next_link).unwrap();
    fs::rename(&next_link, &link).unwrap();
    assert_eq!(watching.next().unwrap(), "(second)");
    rename_over(&next_target, "(saved)");
    assert_eq!(watching.next().unwrap(), "(saved)");
}

fn a_grandparent_may_be_renamed_and_made_again(polls: bool) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game/assets/config.ron");
    let make = |text| {
        fs::create_dir_all(folder_of(&path)).unwrap();
        rename_over(&path, text);
    };
    make("(first)");
    let mut watching = Watching::on(&path, polls);
    fs::rename(folder.path().join("game"), folder.path().join("old")).unwrap();
    assert_eq!(watching.next(), Err(FileError::new(&path, "no such file or folder")));
    make("(second)");
    assert_eq!(watching.next().unwrap(), "(second)");
}

fn a_save_that_leaves_the_version_as_it_was_is_noticed(polls: bool) {
    let (_folder, path) = config();
    let mut watching = Watching::on(&path, polls);
    watching.stays_quiet();
    let modified = path.metadata().unwrap().modified().unwrap();
    let mut file = fs::File::options().write(true).open(&path).unwrap();
    std::io::Write::write_all(&mut file, b"(other)").unwrap();
    file.set_modified(modified).unwrap();
    assert_eq!(watching.next().unwrap(), "(other)");
}

#[cfg(unix)]
fn a_relative_path_works(polls: bool) {
    let (_folder, path) = config();
    let to_root: PathBuf = std::env::current_dir().unwrap().iter().skip(1).map(|_| "..").collect();
    let relative = to_root.join(path.strip_prefix("/").unwrap());
    let mut watching = Watching::on(&relative, polls);
    rename_over(&path, "(second)");
    assert_eq!(watching.next().unwrap(), "(second)");
    assert_eq!(watching.watcher.path(), relative);
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_is_looked_at_until_it_changes() {
    let ((folder, path), (look, looks)) = (config(), mpsc::channel());
    let _watch = Watch::start([&path], Writes::Appends, move || look.send(()).ok().and(None));
    looks.recv_timeout(TIMEOUT).unwrap();
    fs::read(&path).unwrap();
    fs::write(folder.path().join("other.ron"), "(other)").unwrap();
    assert_eq!(looks.recv_timeout(ERROR_DELAY), Err(RecvTimeoutError::Timeout));

    let mut still_open = fs::File::options().append(true).open(&path).unwrap();
    std::io::Write::write_all(&mut still_open, b"more").unwrap();
    looks.recv_timeout(TIMEOUT).unwrap();
}

#[test]
fn a_log_is_known_by_its_lines_and_followed_until_it_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("output.txt");
    fs::write(&path, "Engine 4.2\n{\"x\": 1}\n{\"x\"").unwrap();
    assert!(matches!(FileKind::of(&path), Ok(FileKind::Recording)));
    let tail = recording::open(&path, &Progress::default()).unwrap().rest.unwrap();
    let follower = FileFollower::follow(&path, tail, Arc::new(|| {}));
    let next_growth = || {
        let mut polls = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(10)));
        polls.find_map(|_| follower.poll()).unwrap()
    };

    fs::File::options().append(true).open(&path).unwrap().write_all(b": 2}\n").unwrap();
    let branch = next_growth().branch;
    assert_eq!(branch.results.stored_tree(branch.lanes.exec_of(1)).unwrap().to_string(), "(x: 2)");
    fs::write(&path, "{\"x\": 7}\n".repeat(9)).unwrap();
    assert!(next_growth().ending.unwrap().unwrap_err().to_string().contains("another"));
}
