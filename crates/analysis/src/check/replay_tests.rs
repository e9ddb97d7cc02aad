use tickscope_engine::sim::Game;
use tickscope_fixtures::{
    begin,
    builds::{Reshaped, Walker, old_run},
    scripted,
};
use tickscope_run::{
    branch::Branch, host::Host, job::Progress, replay::Replayer, run::Run, source::store_states,
    stored::StoredTrees,
};

use super::*;

fn under<G: Game>(old: &Branch) -> (Branch, ReplayReport) {
    let host = Host::of::<G>().matching(&old.info).extended();
    replay(old, &Replayer::new(host, 0, 1 << 20), None, &Default::default(), &Progress::default())
        .unwrap()
}

fn with_every_state() -> Branch {
    let (mut old, (game, _)) = (old_run().branch().clone(), begin(Host::of::<Walker<false>>(), 0));
    store_states(&mut old, &mut game.into(), 0..usize::MAX, &Progress::default()).unwrap();
    old
}

fn found(report: &ReplayReport) -> (u64, u64, Vec<&str>) {
    let divergence = report.divergence.as_ref().unwrap();
    let fields = divergence.fields.list.iter().map(|field| field.path.as_str());
    (report.earliest_step, divergence.step, fields.collect())
}

#[test]
fn the_same_build_changes_nothing() {
    let old = old_run().branch().clone();
    let (new, report) = under::<Walker<false>>(&old);
    assert!(new.continues(&old) && report.divergence.is_none() && report.notes().is_empty());
}

#[test]
fn with_the_same_fields_the_hashes_give_the_exact_step() {
    let (_, report) = under::<Walker<true>>(old_run().branch());
    assert_eq!(found(&report), (101, 101, vec!["y"]));
    assert_eq!(report.headline(), "The play first differs at step 101");
}

#[test]
fn other_fields_configs_and_actions_are_listed_and_are_no_divergence() {
    let (new, report) = under::<Reshaped<false>>(&with_every_state());
    assert!(report.divergence.is_none());
    let expected = [
        "New in the state: heat.",
        "No longer in the state: spare.",
        "New in the config, with built-in values: boost.",
        "Dropped from the config: drag.",
    ];
    assert_eq!(report.notes(), expected);
    assert_eq!((new.lanes.execs.len(), new.results.channel(new.lanes.tip(), 0)), (211, 2.0));
}

#[test]
fn with_other_fields_the_step_is_as_exact_as_the_stored_states() {
    assert_eq!(found(&under::<Reshaped<true>>(&with_every_state()).1), (101, 101, vec!["y"]));

    let (_, report) = under::<Reshaped<true>>(old_run().branch());
    let (earliest, step, fields) = found(&report);
    assert!(earliest < 101 && step > 101 && fields == ["y"], "{report:?}");
    assert_eq!(
        report.headline(),
        format!("The play first differs between steps {earliest} and {step}")
    );
}

#[test]
fn with_other_fields_the_play_is_known_only_up_to_a_stored_state() {
    let old = old_run().branch().clone();
    let is_stored = |step: &u64| old.results.stored_tree(old.lanes.exec_of(*step)).is_some();
    let (_, report) = under::<Reshaped<true>>(&old);
    assert_eq!(report.earliest_step, (0..101).rfind(is_stored).unwrap() + 1);

    let mut cut = old.clone();
    cut.truncate_after(old.lanes.exec_of(100));
    let stored = |step: &u64| cut.results.stored_tree(cut.lanes.exec_of(*step)).is_some();
    let last = (0..=100).rfind(stored).unwrap();
    let note = format!("After step {last}, only channels and timers could be compared.");
    assert_eq!(under::<Reshaped<false>>(&cut).1.notes()[0], note);
}

#[test]
fn verify_finds_a_skipped_field_that_a_load_does_not_restore() {
    let failure = |host: Host| {
        let run = Run::new(0, scripted(host.clone(), "60", "Until(40)").1);
        verify(&run, &host, &Progress::default()).unwrap().failure.map(|(_, it)| (it.step, it.kind))
    };
    assert_eq!(failure(Host::of::<Reshaped<false>>()), None);
    let forgetful = Host::of::<Reshaped<false, false>>();
    assert_eq!(failure(forgetful), Some((1, DivergenceKind::SaveAndLoad { from: 0 })));
}
