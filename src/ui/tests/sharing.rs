//! The loop, exported as a GIF and as a packed recording.

use tickscope_run::cursor::Cursor;

use super::window::{Window, launch};
use crate::{
    session::TransportCommand,
    ui::{command::FileCommand, theme},
};

#[test]
fn a_gif_shows_the_player_moving_at_the_games_speed() {
    let (mut window, folder) = (Window::open(&[]), tempfile::tempdir().unwrap());
    let path = folder.path().join("jump.gif");
    window.send(FileCommand::ExportGif(path.clone()));
    assert!(window.app().error().unwrap().starts_with("Set a loop first") && !path.exists());

    window.send(TransportCommand::Loop(Some(37..=42)));
    window.choose("File", "Export the loop as a GIF…");
    window.type_over(path.to_str().unwrap());
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(std::fs::File::open(&path).unwrap()).unwrap().into_iter();
    let frames: Vec<_> = frames.map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum()), (3, 10_u16));

    let is_player = |pixel: &[u8]| {
        pixel.iter().zip(theme::DARK.accent.to_array()).all(|(a, b)| a.abs_diff(b) < 24)
    };
    let top_of_player =
        |frame: &gif::Frame<'_>| frame.buffer.chunks(4).position(is_player).unwrap() / 640;
    assert!(frames.iter().map(top_of_player).is_sorted_by(|lower, higher| lower > higher));
}

#[test]
fn a_slice_opens_whole_without_the_game() {
    let (mut window, folder) = (Window::open(&[]), tempfile::tempdir().unwrap());
    let path = folder.path().join("slice.tick");
    window.send(TransportCommand::Loop(Some(100..=130)));
    window.send(FileCommand::ExportSlice(path.clone()));

    let mut other = Window::of(launch(vec![tickscope_fixtures::turret()], &[&path]));
    let [ours, theirs] = [&mut window, &mut other].map(|window| {
        window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 120)));
        window.session().state().pair().unwrap().scene(None).unwrap()
    });
    assert!(!other.session().has_game() && !ours.parts.is_empty());
    assert_eq!((other.session().lanes().steps(), theirs), (130, ours));
}
