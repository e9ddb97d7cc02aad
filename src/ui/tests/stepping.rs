//! Stepping, scrubbing and rewinding.

use super::window::Window;

#[test]
fn a_bare_start_shows_a_press_that_waits() {
    let window = Window::open(&[]);
    window.assert_shows("step 37  frame 74");
    window.assert_shows("Waited 1 step behind an earlier press, which step 37 took.");
}
