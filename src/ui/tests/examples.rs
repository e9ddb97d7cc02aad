//! Each example opens at its moment, and shows what it is about.

use super::window::Window;

#[test]
fn a_tap_between_two_steps() {
    let mut window = Window::open_example("A tap between two steps");
    window.assert_shows("step 10  frame 21");
    window.assert_story("Read in frame 21, which ran no step.");
    window.assert_story("Pressed in step 11, 8.3 ms after it was read.");
    window.assert_story("Released in step 12.");
    window.assert_story("Step 11 sent Jumped, which was delivered");
}

#[test]
fn a_double_tap() {
    let mut window = Window::open_example("A double tap");
    window.assert_story("Waited 1 step behind an earlier press, which step 11 took.");
    window.assert_story("Step 12 sent no event.");
}

#[test]
fn a_stall() {
    let mut window = Window::open_example("A stall with dropped steps");
    window.assert_story("Read in frame 11, which ran 4 steps.");
    assert_eq!((window.step(), window.session().lanes().dropped), (14, 5));
}

#[test]
fn a_cleared_press() {
    let window = Window::open_example("A press cleared by a pause screen");
    window.assert_shows("Never arrived: cleared when the game was paused, after frame 21.");
}

#[test]
fn a_coyote_jump() {
    let mut window = Window::open_example("A coyote jump");
    window.assert_shows("The player left the ledge in step 36");
    window.assert_story("Step 42 sent Jumped");
}

#[test]
fn a_lost_event() {
    let mut window = Window::open_example("A rewind that loses an event");
    window.assert_story("Step 13 sent Jumped, which was held back although it is new");
    window.click("Events");
    window.assert_shows("Jumped in step 11, no longer true");
    window.click("1 lost");
    assert!(!window.shows("Jumped in step 11"));
    window.click("1 no longer true");
    window.click("Jumped in step 11, no longer true");
    assert_eq!(window.step(), 11);
}
