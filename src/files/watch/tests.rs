use std::fs;

use tempfile::TempDir;

use super::*;
use crate::files::atomic::replace;

const PATIENCE: Duration = Duration::from_secs(20);

struct Rig {
    watcher: FileWatcher,
    wakes: Receiver<()>,
}

impl Rig {
    fn on(path: &Path) -> Self {
        let (wake, wakes) = mpsc::channel();
        let watcher = FileWatcher::new(path, move || wake.send(()).unwrap_or_default()).unwrap();
        Self { watcher, wakes }
    }

    fn next(&mut self) -> FileContent {
        loop {
            self.wakes.recv_timeout(PATIENCE).expect("the watcher never woke us");
            if let Some(reading) = self.watcher.poll() {
                return reading;
            }
        }
    }

    /// On a slow machine, any stage of a save may be seen before its end.
    fn reaches(&mut self, text: &str) {
        while self.next().as_deref() != Ok(text) {}
    }

    fn stays_quiet(&mut self) {
        assert_eq!(self.wakes.recv_timeout(2 * GRACE), Err(RecvTimeoutError::Timeout));
        assert_eq!(self.watcher.poll(), None);
    }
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

#[test]
fn each_write_in_place_and_each_rename_is_a_reload() {
    let (_folder, path) = config();
    let mut rig = Rig::on(&path);
    for round in 0..3 {
        rename_over(&path, &format!("(renamed: {round})"));
        assert_eq!(rig.next(), Ok(format!("(renamed: {round})")));
    }
    for round in 0..3 {
        fs::write(&path, format!("(written: {round})")).unwrap();
        rig.reaches(&format!("(written: {round})"));
    }
}

#[test]
fn a_file_that_is_briefly_gone_or_empty_is_no_error() {
    let (_folder, path) = config();
    let mut rig = Rig::on(&path);
    let starts: [fn(&Path) -> std::io::Result<()>; 3] = [
        |path| fs::write(path, ""),
        |path| fs::remove_file(path),
        |path| fs::rename(path, path.with_extension("bak")),
    ];
    for (round, start_saving) in starts.into_iter().enumerate() {
        for pause in [Duration::from_millis(20), 3 * DEBOUNCE] {
            let (text, started) = (format!("({round}, {pause:?})"), Instant::now());
            start_saving(&path).unwrap();
            thread::sleep(pause);
            fs::write(&path, &text).unwrap();
            if started.elapsed() < GRACE {
                assert_eq!(rig.next(), Ok(text));
            } else {
                rig.reaches(&text);
            }
        }
    }
}

#[test]
fn a_file_that_stays_gone_is_an_error_until_it_returns() {
    let (folder, path) = config();
    let mut rig = Rig::on(&path);
    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(rig.next(), Err(FileError::new(&path, "no such file or folder")));
    fs::create_dir(&folder).unwrap();
    for text in ["(first)", "(and watched again)"] {
        rename_over(&path, text);
        assert_eq!(rig.next().unwrap(), text);
    }
}

#[test]
fn a_file_may_start_out_broken_but_needs_a_folder() {
    let (folder, path) = config();
    fs::write(&path, "").unwrap();
    let mut rig = Rig::on(&path);
    for text in ["(half", "(mended)"] {
        rename_over(&path, text);
        assert_eq!(rig.next().unwrap(), text);
    }
    let nowhere = FileWatcher::new(&folder.path().join("a/b.ron"), || ());
    assert_eq!(nowhere.err().unwrap().cause, "no such file or folder");
}

#[test]
fn a_burst_ends_with_its_last_save() {
    let (_folder, path) = config();
    let mut rig = Rig::on(&path);
    for save in 0..=100 {
        fs::write(&path, format!("({save})")).unwrap();
        thread::sleep(Duration::from_millis(1));
    }
    rig.reaches("(100)");
}

#[test]
fn reads_neighbours_and_our_own_saves_are_not_news() {
    let (folder, path) = config();
    let mut rig = Rig::on(&path);
    fs::read(&path).unwrap();
    fs::write(folder.path().join("other.ron"), "(other)").unwrap();
    rename_over(&path, "(first)");
    rig.stays_quiet();

    rename_over(&path, "(ours)");
    rig.watcher.note_own_save("(ours)");
    // The watcher may have been quicker than the note.
    let _ = rig.wakes.recv_timeout(GRACE);
    rig.stays_quiet();

    rename_over(&path, "(first)");
    assert_eq!(rig.next().unwrap(), "(first)");
}

#[test]
fn a_late_note_does_not_hide_a_later_save() {
    let (_folder, path) = config();
    let mut rig = Rig::on(&path);
    rename_over(&path, "(theirs)");
    rig.wakes.recv_timeout(PATIENCE).unwrap();
    rig.watcher.note_own_save("(ours)");
    assert_eq!(rig.next().unwrap(), "(theirs)");
}

#[test]
fn dropping_it_ends_its_thread() {
    let (_folder, path) = config();
    let Rig { watcher, wakes } = Rig::on(&path);
    drop(watcher);
    assert_eq!(wakes.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_to_wherever_it_points() {
    use std::os::unix::fs::symlink;

    let ((_first, target), (_second, next_target)) = (config(), config());
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link.ron");
    symlink(&target, &link).unwrap();
    let mut rig = Rig::on(&link);
    rename_over(&target, "(target)");
    assert_eq!(rig.next().unwrap(), "(target)");

    fs::remove_file(&link).unwrap();
    symlink(&next_target, &link).unwrap();
    rig.reaches("(first)");
    rename_over(&next_target, "(next target)");
    assert_eq!(rig.next().unwrap(), "(next target)");
}

#[test]
#[cfg(unix)]
fn a_relative_path_works() {
    let (_folder, path) = config();
    let to_root: PathBuf = std::env::current_dir().unwrap().iter().skip(1).map(|_| "..").collect();
    let relative = to_root.join(path.strip_prefix("/").unwrap());
    let mut rig = Rig::on(&relative);
    rename_over(&path, "(second)");
    assert_eq!(rig.next().unwrap(), "(second)");
    assert_eq!(rig.watcher.path(), relative);
}
