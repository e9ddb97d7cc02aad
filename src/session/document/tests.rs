use tickscope_fixtures::{scripted, toy};

use super::*;

fn played(steps: u64) -> Branch {
    scripted(toy(), "60", &format!("Until({steps})")).1
}

fn names(document: &Document) -> (Vec<&str>, Option<&str>) {
    let all = document.run.branches.iter().map(|named| named.name.as_str()).collect();
    (all, document.chosen_ghost.as_ref().map(|ghost| ghost.name.as_str()))
}

#[test]
fn the_ghost_follows_forks_switches_renames_and_deletions() {
    let mut document = Document::new(Run::new(0, played(10)), "toy".into());
    document.move_to_end();
    document.fork("Short", played(4));
    assert_eq!(
        (names(&document), document.step()),
        ((vec!["Original", "Short"], Some("Original")), 4)
    );
    document.switch_to(0);
    document.rename(1, "Brief".into());
    assert_eq!(names(&document), (vec!["Original", "Brief"], Some("Brief")));
    document.delete(1).unwrap();
    assert_eq!((names(&document), document.switches()), ((vec!["Original"], None), 3));
    assert!(document.delete(0).is_err());
}

#[test]
fn undo_keeps_later_play_and_knows_that_it_is_unsaved() {
    let mut document = Document::new(Run::new(0, played(4)), "toy".into());
    document.rename(0, "Mine".into());
    *document.run.branch_mut() = played(10);
    document.note_played();
    document.note_saving();
    document.undo().unwrap();
    assert_eq!((names(&document).0, document.lanes().steps()), (vec!["Original"], 10));
    assert!(document.is_unsaved && document.undo().is_err());
    document.redo().unwrap();
    assert!(names(&document).0 == ["Mine"] && !document.is_unsaved);
}

#[test]
fn no_two_branches_share_a_name() {
    let mut document = Document::new(Run::new(0, played(10)), "toy".into());
    document.fork("Short", played(4));
    for _ in 0..2 {
        document.rename(1, "Original".into());
        assert_eq!(names(&document), (vec!["Original", "Original (2)"], Some("Original")));
    }

    // An earlier release could save such a run.
    let mut run = document.run.clone();
    run.branches[1].name = "Original".into();
    let (file, progress) = (tempfile::NamedTempFile::new().unwrap(), Default::default());
    tickscope_run::recording::save(&run, file.path(), &progress).unwrap();
    let run = tickscope_run::recording::open(file.path(), &progress).unwrap().run;
    assert_eq!(names(&Document::new(run, "toy".into())).0, ["Original", "Original (2)"]);
}
