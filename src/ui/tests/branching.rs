//! The tree of branches.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use tickscope_format::entry::Control;
use tickscope_run::edit::Edit;

use super::window::Window;
use crate::session::{ConfigCommand, EditCommand, TransportCommand};

#[test]
fn each_branch_stands_under_its_parent_with_its_fork_and_its_change() {
    let mut window = Window::open_example("A coyote jump");
    let set = |value: &str| ConfigCommand::Set {
        path: "run.speed".into(),
        value: value.into(),
        drag: None,
    };
    window.send(set("7.0"));
    window.send(set("6.0"));
    window.send(EditCommand::SwitchTo(0));
    window.send(TransportCommand::ToStep(20));
    window.send(EditCommand::SetValue { path: "respawns".into(), value: "4".into() });
    window.send(EditCommand::SwitchTo(1));
    let control = Control::first_seat(window.session().game().action_named("Jump").unwrap());
    window.send(EditCommand::Apply(Edit::Add { control, frames: 10..=11 }));
    window.send(EditCommand::SwitchTo(0));
    window.harness.set_size(vec2(1440.0, 1000.0));
    window.click("Branches");

    let mut above = window.rect("Original, current");
    for (name, details) in [
        ("run.speed 8.0 → 7.0", "from step 0 · "),
        ("Edited Jump", "from step 9 · other input of Jump · "),
        ("run.speed 8.0 → 6.0", "from step 0 · "),
        ("respawns = 4", "from step 20 · "),
    ] {
        let label = format!("Switch to {name}");
        let row = window.harness.get_by_label(&label);
        assert!(row.value().unwrap().starts_with(details), "{name}: {:?}", row.value());
        assert_eq!(row.rect().top(), above.bottom(), "{name}");
        above = row.rect();
    }
    let left = |name| window.rect(name).left();
    assert_eq!(left("run.speed 8.0 → 7.0"), left("respawns = 4"));
    assert_eq!(left("run.speed 8.0 → 6.0"), left("respawns = 4"));
    assert!(left("run.speed 8.0 → 7.0") < left("Edited Jump"));
}
