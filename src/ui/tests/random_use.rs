//! Whatever is done to a run, each of its states is the one that a fresh replay gives.

use std::{sync::Arc, time::Duration};

use proptest::prelude::*;
use tickscope_analysis::{search::Direction, story::EdgeRef};
use tickscope_fixtures::{fresh_platformer_hashes, platformer, seeded_cases};
use tickscope_format::{
    entry::{Control, RewindKind},
    game::ActionIndex,
};
use tickscope_run::{
    cursor::{Cursor, TimeAxis},
    edit::Edit,
    job::Progress,
    keyframes::DEFAULT_BUDGET_BYTES,
    recording,
};

use crate::session::{
    ConfigCommand, EditCommand, Reload, Session, SessionFactory, TransportCommand,
};

const SEED: u64 = 3;

/// What to do, and two numbers from 0 to 1 that say where and how much.
type Move = (u8, f64, f64);

fn make(session: &mut Session, factory: &SessionFactory, (kind, a, b): Move) {
    let among = |fraction: f64, count: usize| (fraction * count as f64) as usize;
    let frame = 1 + among(a, session.lanes().frame_count());
    let control = Control::first_seat(ActionIndex(among(b, 4) as u8));
    let direction = if b < 0.5 { Direction::Back } else { Direction::Forward };
    let branch = among(a, session.run.branches.len());
    // A command that cannot be carried out just now is part of the test.
    let _ = match kind {
        0..=3 => {
            let rate = ["20", "47", "60", "144", "60,stall=95ms/1s"][among(a, 5)];
            session.apply(TransportCommand::Simulate(rate.parse().ok())).unwrap();
            session
                .apply(if kind == 0 {
                    TransportCommand::TogglePlay
                } else {
                    TransportCommand::PlayFromHere
                })
                .unwrap();
            (0..1 + among(b, 12)).for_each(|_| session.update(Duration::from_millis(200)));
            session.transport.pause();
            Ok(())
        }
        4..=6 => {
            let axis = if b < 0.5 { TimeAxis::Frames } else { TimeAxis::Steps };
            let cursor = axis.cursor_at(session.branch(), a * axis.length(session.lanes()));
            session.apply(TransportCommand::Seek(cursor))
        }
        7 => session.apply(TransportCommand::Rewind(RewindKind::HoldEvents)),
        8 => session.apply(TransportCommand::Rewind(RewindKind::ResendEvents)),
        9 => session.apply(TransportCommand::Step(direction)),
        10 => session.apply(TransportCommand::Frame(direction)),
        11 => session.apply(TransportCommand::Toggle(control)),
        12 => session.apply(if a < 0.3 {
            TransportCommand::ToggleGamePause
        } else {
            TransportCommand::TogglePilot
        }),
        13 => session
            .apply(EditCommand::Apply(Edit::Add { control, frames: frame..=frame + among(b, 20) })),
        14 | 15 => {
            session.context.document.selected =
                EdgeRef::last_press(session.branch(), control, frame);
            session.apply(if kind == 14 {
                EditCommand::RemoveSelected
            } else {
                EditCommand::NudgeSelected(direction)
            })
        }
        16 => session.apply(if b < 0.7 {
            EditCommand::SwitchTo(branch)
        } else {
            EditCommand::Delete(branch)
        }),
        17 => session.apply(if b < 0.7 { EditCommand::Undo } else { EditCommand::Redo }),
        18 => {
            session.config.reload = if b < 0.5 { Reload::FromStart } else { Reload::FromThisStep };
            session.config.pilot_drives_again = b < 0.25;
            session.apply(ConfigCommand::Set {
                path: "run.speed".into(),
                value: format!("{:.1}", 4.0 + 6.0 * a),
                drag: None,
            })
        }
        _ => {
            let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
            recording::save(&session.run, &file, &Progress::default()).unwrap();
            *session = factory.recording(&file, &Progress::default()).unwrap();
            Ok(())
        }
    };
    session.update(Duration::ZERO);
    while session.context.jobs.oldest().is_some() || session.state().pair().is_none() {
        assert_eq!(session.mismatch(), None);
        session.update(Duration::ZERO);
    }
}

fn check(session: &mut Session, (_, a, b): Move) {
    let branch = session.branch().clone();
    let fresh = fresh_platformer_hashes(&branch, SEED);
    let line =
        (0..=branch.lanes.steps()).map(|step| branch.results.hash(branch.lanes.exec_of(step)));
    assert_eq!(line.collect::<Vec<_>>(), fresh);

    let shown = session.state().pair().unwrap().current.hash().unwrap();
    let so_far = session.cursor.branch_so_far(&branch);
    assert_eq!(Some(&shown), fresh_platformer_hashes(&so_far, SEED).last());
    for step in [a, b].map(|fraction| (fraction * fresh.len() as f64) as usize) {
        let exec = Cursor::on_step(&branch.lanes, step as u64).exec;
        let state =
            session.context.game().unwrap().state_at(&branch.lanes, exec, &Progress::default());
        assert_eq!(state.unwrap().hash().unwrap(), fresh[step]);
    }
}

proptest! {
    #![proptest_config(seeded_cases(40))]

    #[test]
    fn every_state_equals_a_fresh_replay(
        moves in prop::collection::vec((0..20_u8, 0.0..1.0, 0.0..1.0), 20..50),
        // The small budget holds about three keyframes.
        keyframe_bytes in prop::sample::select(vec![5_000, DEFAULT_BUDGET_BYTES]),
    ) {
        let factory = SessionFactory { hosts: vec![platformer()], keyframe_bytes, wake: Arc::new(|| {}), log_options: Default::default() };
        let mut session = factory.fresh(&platformer(), platformer().built_in_config, SEED).unwrap();
        for next in moves {
            make(&mut session, &factory, next);
            check(&mut session, next);
        }
    }
}
