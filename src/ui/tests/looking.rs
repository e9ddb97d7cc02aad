//! Pictures of a test's window, drawn with no GPU, and the snapshots that hold them.

use std::{cell::RefCell, env, fs, path::Path, rc::Rc, thread};

use egui::{Color32, ColorImage, Event, ImageData, TextureId, TexturesDelta};
use egui_kittest::TestRenderer;
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use super::window::Window;
use crate::ui::{clip::raster, picture::save_png};

/// The smallest window that everything must fit.
pub const SMALL_SCREEN: [f32; 2] = [1280.0, 720.0];
/// Rounding differs between processors: by this much in a channel, and by more in a few pixels.
/// One changed digit is more than that.
const CHANNEL_TOLERANCE: u8 = 4;
const PIXEL_TOLERANCE: usize = 8;

#[derive(Clone, Default)]
pub struct KeptTextures(Rc<RefCell<raster::Textures>>);

impl TestRenderer for KeptTextures {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        let mut kept = self.0.borrow_mut();
        // Only the font's texture is ever set in part.
        for (id, mut images) in delta.set.drain().filter(|it| it.0 != TextureId::default()) {
            let ImageData::Color(image) = images.pop().unwrap().image;
            kept.insert(id, image);
        }
        kept.retain(|id, _| !delta.free.contains(id));
        delta.clear();
    }
}

impl Window {
    pub fn picture(&self) -> ColorImage {
        let ctx = &self.harness.ctx;
        let size = ctx.content_rect().size();
        let mut image = ColorImage::filled([size.x as usize, size.y as usize], Color32::BLACK);
        raster::prepare(ctx);
        let shapes = self.harness.output().shapes.clone();
        raster::paint(&mut image, ctx, shapes, &self.textures.0.borrow());
        image
    }

    /// Compares the window with `snapshots/NAME.png`. `UPDATE_SNAPSHOTS=1` writes that file instead.
    #[track_caller]
    pub fn assert_snapshot(&mut self, name: &str) {
        self.harness.event(Event::PointerGone);
        self.settle();
        // Until fades and scrolling have ended.
        self.harness.run();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/ui/tests/snapshots");
        let [kept, new, diff] =
            ["png", "new.png", "diff.png"].map(|ending| folder.join(format!("{name}.{ending}")));
        _ = [&new, &diff].map(fs::remove_file);
        let picture = self.picture();
        let (count, marked) = differences(&picture, &kept);
        if count <= PIXEL_TOLERANCE {
            return;
        }
        if env::var_os("UPDATE_SNAPSHOTS").is_some_and(|it| it == "1") {
            return save_small(&picture, &kept);
        }
        save_png(&picture, &new).unwrap();
        save_png(&marked, &diff).unwrap();
        panic!(
            "{count} pixels of {name} have changed: see {} and {}. To keep the new look, run \
             this test with UPDATE_SNAPSHOTS=1",
            new.display(),
            diff.display()
        );
    }
}

/// With `TICKSCOPE_LOOK=FOLDER`, each test leaves a picture there of how its window ended.
impl Drop for Window {
    fn drop(&mut self) {
        let Some(folder) = env::var_os("TICKSCOPE_LOOK") else { return };
        if !thread::panicking() {
            self.harness.set_size(SMALL_SCREEN.into());
            self.harness.run_steps(12);
        }
        let thread = thread::current();
        let test = thread.name().and_then(|name| name.rsplit("::").next()).unwrap_or("window");
        let path = Path::new(&folder).join(format!("{test}.png"));
        if let Err(error) = save_png(&self.picture(), &path) {
            eprintln!("{error}");
        }
    }
}

/// Every version stays in the repository, so the time to compress it is well spent.
fn save_small(picture: &ColorImage, path: &Path) {
    let rgb = Vec::from_iter(picture.pixels.iter().flat_map(|it| [it.r(), it.g(), it.b()]));
    let [width, height] = picture.size.map(|side| side as u32);
    let file = fs::File::create(path).unwrap();
    let encoder =
        PngEncoder::new_with_quality(file, CompressionType::Default, FilterType::NoFilter);
    encoder.write_image(&rgb, width, height, ExtendedColorType::Rgb8).unwrap();
}

/// How many pixels differ from the file's, and the picture dimmed with those in magenta.
fn differences(picture: &ColorImage, file: &Path) -> (usize, ColorImage) {
    let kept = image::open(file).ok().map(|it| it.into_rgba8());
    let kept = kept.filter(|it| [it.width() as usize, it.height() as usize] == picture.size);
    let Some(kept) = kept else {
        return (picture.pixels.len(), ColorImage::filled(picture.size, Color32::MAGENTA));
    };
    if kept.as_raw() == picture.as_raw() {
        return (0, picture.clone());
    }
    let (mut count, mut marked) = (0, picture.clone());
    for (pixel, old) in marked.pixels.iter_mut().zip(kept.pixels()) {
        let differs = (0..3).any(|at| pixel[at].abs_diff(old[at]) > CHANNEL_TOLERANCE);
        count += usize::from(differs);
        *pixel =
            if differs { Color32::MAGENTA } else { pixel.blend(Color32::from_black_alpha(160)) };
    }
    (count, marked)
}

#[test]
fn one_step_further_is_a_different_picture() {
    let (mut window, folder) = (Window::open(&[]), tempfile::tempdir().unwrap());
    let file = folder.path().join("before.png");
    save_png(&window.picture(), &file).unwrap();
    window.settle();
    assert_eq!(differences(&window.picture(), &file).0, 0);
    window.press(egui::Key::ArrowRight);
    assert!(differences(&window.picture(), &file).0 > PIXEL_TOLERANCE);
}
