use std::ops::ControlFlow;

use tickscope_fixtures::{scripted, toy, turret};
use tickscope_format::{exec::Exec, tree::Value};
use tickscope_run::{evaluate::*, expression::Wanted, job::Progress, source::Sources};

const SCRIPT: &str = r#"Until(2), Press("Hit"), Until(5), Release("Hit"), Tap("Fuse"), Until(14),
    Rewind(12), Until(20)"#;

fn steps_where(text: &str, has_game: bool) -> Result<Vec<u64>, String> {
    let (replayer, branch, _) = scripted(toy(), "60", SCRIPT);
    let mut sources = if has_game { replayer.into() } else { Sources::new(&[], 0, &branch, 0) };
    let (progress, mut values) = (Progress::default(), Vec::new());
    let checked = check_against_run(
        &text.parse().unwrap(),
        Wanted::Condition,
        &branch,
        &mut sources,
        &progress,
    )
    .map_err(|error| error.message)?;
    let scanned = scan(&checked, &branch, &mut sources, 1..=99, &progress, |step, value| {
        values.push((step, value?));
        Ok(ControlFlow::Continue(()))
    });
    scanned.map_err(|error| error.to_string())?;
    assert_eq!(values.len(), 20);
    for (step, value) in &values {
        assert_eq!(value_at(&checked, &branch, &mut sources, *step, &progress).as_ref(), Ok(value));
    }
    Ok(values
        .into_iter()
        .filter(|(_, value)| *value == Some(Value::Bool(true)))
        .map(|(step, _)| step)
        .collect())
}

#[test]
fn an_axis_is_read_in_its_own_units() {
    let (replayer, branch, _) =
        scripted(turret(), "60", r#"Until(2), Axis("Slide", -0.5), Until(4)"#);
    let (vocabulary, mut sources) = (vocabulary_of(&branch), Sources::from(replayer));
    let slide = vocabulary.read(r#"axis("Slide")"#, Wanted::Anything).unwrap();
    let values =
        [2, 3].map(|step| value_at(&slide, &branch, &mut sources, step, &Progress::default()));
    assert_eq!(values, [0.0, -0.5].map(|it| Ok(Some(Value::F32(it)))));
    let error = vocabulary.read("Slide > 0", Wanted::Condition).unwrap_err();
    assert_eq!(error.message, r#"Slide is not in the state; did you mean `axis("Slide")`?"#);
}

#[test]
fn a_scan_agrees_with_single_steps() {
    for (text, steps) in [
        ("x - prev(prev(x)) == 2 && step < 4", &[2, 3][..]),
        ("changed(hits)", &[3]),
        ("fuses[0] >= 2", &[6, 7]),
        ("any(fuses[*] == ready)", &[9]),
        ("fuses[7] != 1", &[]),
    ] {
        assert_eq!(steps_where(text, true).as_deref(), Ok(steps), "{text}");
    }
}

#[test]
fn channels_events_and_input_need_no_game() {
    for (text, steps) in [
        (r#"held("Hit")"#, &[3, 4, 5][..]),
        (r#"pressed("Hit") || released("Hit")"#, &[3, 6]),
        (r#"prev(event("Fuse")) && channel("x") == 7"#, &[7]),
    ] {
        assert_eq!(steps_where(text, false).as_deref(), Ok(steps), "{text}");
    }
    assert!(steps_where("hits > 0", false).unwrap_err().contains("only the game"));
}

#[test]
fn a_name_under_a_short_lived_member_is_checked_too() {
    assert_eq!(steps_where("fuses[0].left == 1", true), Ok(vec![8]));
    let error = steps_where("any(fuses[*].lft == 1)", true).unwrap_err();
    assert_eq!(error, "fuses[*].lft is not in the state; did you mean `fuses[*].left`?");
    let error = steps_where("fuses[0] == true", true).unwrap_err();
    assert_eq!(error, "fuses[0] is a countdown; compare it with a number of steps");
}

#[test]
fn a_step_that_was_undone_keeps_its_own_values() {
    let (replayer, branch, _) =
        scripted(toy(), "60", r#"Tap("Hit"), Until(2), Rewind(0), Until(2)"#);
    let text = r#"hits == 1 && prev(event("Hit"))"#;
    let (checked, mut sources) =
        (vocabulary_of(&branch).read(text, Wanted::Condition).unwrap(), replayer.into());
    let values = [Exec(2), Exec(4)]
        .map(|exec| value_after(&checked, &branch, &mut sources, exec, &Progress::default()));
    assert_eq!(values, [true, false].map(|holds| Ok(Some(Value::Bool(holds)))));
}
