use super::*;

const FALL: &str = r#"Press("Left"), Until(42), Press("Jump"), Until(60), Release("Jump")"#;

pub fn avoiding_hurt(
    runner: &dyn Runner,
    branch: &Branch,
    step: u64,
    press: Option<Press>,
) -> Avoidance {
    let hurt = condition(branch, r#"event("Hurt")"#);
    find_avoidance(runner, branch, &hurt, step, press, &Progress::default(), &|_| {}).unwrap()
}

#[test]
fn a_fall_is_avoided_by_the_press_that_came_nearest() {
    for_each_pace(
        platformer(),
        &format!(r#"{FALL}, Release("Left"), Until(200)"#),
        |runner, branch| {
            let report = avoiding_hurt(runner, branch, 53, None).report(branch);
            assert!(report.options[0].text.starts_with("Jump in step 43 comes 1 step earlier"));
            let lines = [
                "player.coyote ran out in step 42.",
                "It is not sent up to step 113 if",
                "jump.coyote_ms is 101, not 100",
                "Left in step 1 is released in step",
                "Left in step 1 is left out",
            ];
            assert_says(&report, &lines);
        },
    );
}

#[test]
fn a_press_that_the_run_lacks_is_added() {
    let (replayer, branch, _) =
        scripted(platformer(), "60", r#"Press("Left"), Until(60), Release("Left"), Until(200)"#);
    assert_says(
        &avoiding_hurt(&replayer, &branch, 53, None).report(&branch),
        &["Jump is pressed in step 42"],
    );
}

#[test]
fn a_delay_past_the_end_of_the_run_avoids_nothing() {
    let (replayer, branch, _) = scripted(platformer(), "60", r#"Press("Left"), Until(53)"#);
    let found = avoiding_hurt(&replayer, &branch, 53, Press::all_at(&branch.lanes, 1).next());
    assert_eq!((found.step, found.inputs.len()), (Some(53), 1));
    assert_eq!(found.inputs[0].timing.as_ref().unwrap().working, []);
}

#[test]
fn what_does_not_happen_needs_no_avoiding() {
    let (replayer, branch, _) = scripted(platformer(), "60", r#"Tap("Jump"), Until(90)"#);
    let found = avoiding_hurt(&replayer, &branch, 1, Press::all_at(&branch.lanes, 1).next());
    assert_eq!(found.report(&branch).headline, "Hurt is not sent in steps 1 to 90");
}
