use super::*;

fn save(path: &Path, text: &str) -> Result<(), FileError> {
    replace(path, |out| out.write_all(text.as_bytes()))
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    save(&path, "first").unwrap();
    save(&path, "old").unwrap();
    let failure = replace::<()>(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_eq!(failure, Err(FileError::new(&path, "the disk is full")));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_folder_or_a_missing_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(save(folder.path(), "").unwrap_err().cause, "a folder, not a file");
    assert_eq!(save(&folder.path().join("a/b"), "").unwrap_err().cause, "no such file or folder");
}

#[test]
#[cfg(unix)]
fn permissions_are_the_old_ones_or_the_usual_ones() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [usual, saved] = ["usual", "saved"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&usual, "").unwrap();
    save(&saved, "new").unwrap();
    assert_eq!(mode(&saved), mode(&usual));

    fs::set_permissions(&saved, fs::Permissions::from_mode(0o750)).unwrap();
    save(&saved, "newer").unwrap();
    assert_eq!(mode(&saved), 0o750);
}

#[test]
#[cfg(unix)]
fn a_link_stays_a_link() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [link, target, cycle] = ["link", "target", "cycle"].map(|name| folder.path().join(name));
    symlink("target", &link).unwrap();
    for text in ["through a dangling link", "through a whole one"] {
        save(&link, text).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), text);
    }
    symlink("cycle", &cycle).unwrap();
    assert!(save(&cycle, "").is_err());
}

#[test]
fn a_write_protected_file_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    save(&path, "old").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_eq!(save(&path, "new").unwrap_err().cause, "the file is write-protected");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
fn only_a_file_that_is_in_use_is_tried_again_and_not_for_ever() {
    let attempts = |code: i32, failures: usize| {
        let mut count = 0;
        let result = retry_on(&[32], || {
            count += 1;
            if count > failures { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
        });
        (result.is_ok(), count)
    };
    assert_eq!(attempts(32, 2), (true, 3));
    assert_eq!(attempts(2, 2), (false, 1));
    assert_eq!(attempts(32, 100), (false, 7));
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_synced_is_no_error() {
    let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
    assert!(pipe.sync_all().is_err() && sync(&pipe).is_ok());
}

#[test]
#[cfg(unix)]
fn an_interrupted_save_leaves_the_old_file_and_nothing_else() {
    use tickscope_fixtures::child;
    if let Some(folder) = child::folder() {
        _ = replace(&folder.join("run.tick"), |_| {
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
            abandon_saves(|| std::process::exit(130));
            Ok(())
        });
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    save(&path, "old").unwrap();
    let output = child::command(&child::this_test(), folder.path()).output().unwrap();
    assert_eq!((output.status.code(), fs::read_dir(&folder).unwrap().count()), (Some(130), 1));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
fn a_rename_in_two_steps_leaves_the_new_file_or_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let [from, to] = ["from", "to"].map(|name| folder.path().join(name));
    let contents =
        || (fs::read_to_string(&to).unwrap(), fs::read_dir(folder.path()).unwrap().count());
    fs::write(&to, "old").unwrap();
    assert!(rename_in_two_steps(&from, &to).is_err());
    assert_eq!(contents(), ("old".into(), 1));
    fs::write(&from, "new").unwrap();
    rename_in_two_steps(&from, &to).unwrap();
    assert_eq!(contents(), ("new".into(), 1));
}
