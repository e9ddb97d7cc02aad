//! Exporting a comparison as CSV and as a picture.

use super::*;

#[test]
fn the_comparison_is_exported_as_csv() {
    let (folder, mut window) = two_laps();
    let path = folder.path().join("out.csv");
    window.click("Export");
    window.click_containing("Export comparison…");
    window.enter("Path", &path.to_string_lossy());
    let text = fs::read_to_string(path).unwrap();
    assert!(text.starts_with("distance [m],time A [s],time B [s],delta [s],"), "{text}");
    assert!(text.contains("\n500,10,12.5,2.5,"), "{text}");
}

#[test]
fn the_comparison_is_exported_as_a_picture() {
    let (folder, mut window) = two_laps();
    let path = folder.path().join("out.png");
    window.click("Export");
    window.click_containing("Export comparison picture…");
    window.harness.get_by_label("Path").focus();
    window.press_with(Modifiers::COMMAND, Key::A);
    window.harness.event(egui::Event::Text(path.to_string_lossy().into()));
    window.harness.key_press(Key::Enter);

    // Stands in for the graphics card, which tests lack.
    let request = |window: &Window| {
        let mut commands =
            window.harness.output().viewport_output.values().flat_map(|it| &it.commands);
        commands.find_map(|command| match command {
            ViewportCommand::Screenshot(request) => Some(request.clone()),
            _ => None,
        })
    };
    window.wait_until(|window| request(window).is_some());
    assert!(!window.shows("Export a picture"), "the dialog would be in the picture");
    let picture = ColorImage::new([2, 1], vec![Color32::RED, Color32::BLUE]);
    request(&window).unwrap().complete(picture.into());
    window.settle();
    let saved = image::open(path).unwrap().into_rgba8();
    assert_eq!(
        (saved.dimensions(), saved.into_raw()),
        ((2, 1), vec![255, 0, 0, 255, 0, 0, 255, 255])
    );
}

#[test]
fn the_export_follows_the_plotted_channels_and_the_range() {
    let (folder, mut window) = two_laps();
    let distances = |text: &str| -> Vec<f64> {
        text.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect()
    };
    window.send(ViewCommand::ZoomIn);
    let text = export(&mut window, &folder, "Export comparison…");
    assert!(text.contains("Throttle A") && !text.contains("Speed A"), "{text}");
    assert!(matches!(distances(&text)[..], [230.0..270.0, .., 730.0..770.0]), "{text}");

    window.send(CompareCommand::SeekSecond(480.0));
    assert_eq!(
        distances(&export(&mut window, &folder, "Export comparison…")),
        [480.0, 490.0, 500.0]
    );
}
