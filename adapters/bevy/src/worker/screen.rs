//! The texture that stands for the game's window, and when the renderer runs.

use std::time::Duration;

use bevy_app::{App, AppLabel};
use bevy_ecs::{component::ComponentId, prelude::*, schedule::SingleThreadedExecutor};
use bevy_render::{
    ExtractSchedule, RenderApp,
    render_resource::PipelineCache,
    renderer::{RenderDevice, RenderQueue},
    sync_world::MainEntity,
    view::ExtractedWindow,
};
use bevy_window::{Window, WindowResized};
use wgpu::{
    Device, FilterMode, Queue, Texture, TextureFormat, TextureUsages, TextureView,
    util::{TextureBlitter, TextureBlitterBuilder},
};

use super::{
    input::{primary_window, write},
    loading::{Waiter, take_loaded_shaders},
};

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const ASSET_EVENTS: &str = "Messages<bevy_asset::event::AssetEvent<";

pub struct Screen {
    pub size: [u32; 2],
    /// The texture shows the current step.
    pub is_drawn: bool,
    pub view: TextureView,
    pub device: Device,
    pub queue: Queue,
    pub window: Entity,
    /// If not, it is never asked for a picture.
    draws: bool,
    asset_events: Vec<ComponentId>,
    pipelines: Waiter,
    /// An empty schedule, to put in place of the renderer's.
    no_extraction: Option<Schedule>,
    shrinker: Option<TextureBlitter>,
}

impl Screen {
    pub fn new(app: &mut App, draws: bool) -> Option<Self> {
        let window = primary_window(app.world_mut())?;
        let (world, renderer) = (app.world(), app.get_sub_app(RenderApp)?.world());
        let device = renderer.resource::<RenderDevice>().wgpu_device().clone();
        let size = size_of(world.get(window)?);
        let components = world.components().iter_registered();
        let asset_events = components.filter(|(_, it)| it.name().contains(ASSET_EVENTS));
        let mut no_extraction = Schedule::new(ExtractSchedule);
        no_extraction.set_executor(SingleThreadedExecutor::new());
        Some(Self {
            size,
            is_drawn: false,
            view: texture(&device, size).create_view(&Default::default()),
            queue: (**renderer.resource::<RenderQueue>()).clone(),
            device,
            window,
            draws,
            asset_events: asset_events.map(|(id, _)| id).collect(),
            pipelines: Waiter::default(),
            no_extraction: Some(no_extraction),
            shrinker: None,
        })
    }

    /// Does as little after a step as lets any later one be drawn.
    pub fn follow(&mut self, app: &mut App, will_draw: bool) {
        self.is_drawn = false;
        self.follow_size(app.world_mut());
        if will_draw {
            return;
        } else if self.draws && self.has_passing_news(app.world()) {
            // With no window, the renderer does all but draw.
            return app.update_sub_app_by_label(RenderApp);
        }
        // The renderer adds a component to each new entity, which changes the order of queries. So
        // that must happen in the same step, whether or not it is drawn.
        for is_real in [false, true] {
            let apps = app.sub_apps_mut();
            let Some(renderer) = apps.sub_apps.get_mut(&RenderApp.intern()) else { return };
            let mut schedules = renderer.world_mut().resource_mut::<Schedules>();
            self.no_extraction = self.no_extraction.take().and_then(|it| schedules.insert(it));
            if !is_real {
                renderer.extract(apps.main.world_mut());
            }
        }
    }

    /// The renderer can find most changes later, but it hears of these for only a frame or two.
    fn has_passing_news(&self, world: &World) -> bool {
        let (before, now) = (world.last_change_tick(), world.read_change_tick());
        let mut ticks =
            self.asset_events.iter().flat_map(|&id| world.get_resource_change_ticks_by_id(id));
        ticks.any(|it| it.is_changed(before, now))
            || world.removed_components().iter().any(|(&id, removed)| {
                removed.iter_current_update_messages().len() > 0
                    && world.resource_entities().get(id).is_none()
            })
    }

    fn follow_size(&mut self, world: &mut World) {
        let Some(it) = world.get::<Window>(self.window).filter(|it| size_of(it) != self.size)
        else {
            return;
        };
        self.size = size_of(it);
        self.view = texture(&self.device, self.size).create_view(&Default::default());
        write(world, WindowResized { window: self.window, width: it.width(), height: it.height() });
    }

    pub fn draw(&mut self, app: &mut App, longest_wait: Duration) {
        if std::mem::replace(&mut self.is_drawn, true) {
            return;
        }
        let window = ExtractedWindow {
            physical_width: self.size[0],
            physical_height: self.size[1],
            present_mode: Default::default(),
            desired_maximum_frame_latency: None,
            swap_chain_texture_view: Some(self.view.clone().into()),
            swap_chain_texture: None,
            swap_chain_texture_format: Some(FORMAT),
            swap_chain_texture_view_format: Some(FORMAT),
            size_changed: false,
            present_mode_changed: false,
            alpha_mode: Default::default(),
            needs_initial_present: false,
        };
        let renderer = app.sub_app_mut(RenderApp).world_mut();
        let window = renderer.spawn((MainEntity::from(self.window), window)).id();
        // What has no shader yet is left out of a frame. To draw while they compile would slow them.
        let mut has_drawn = false;
        let mut is_stale = false;
        self.pipelines.wait_for(longest_wait, || {
            is_stale = has_drawn && !take_loaded_shaders(app.world_mut());
            if is_stale {
                pipelines(app).process_queue();
                is_stale = pipelines(app).waiting_pipelines().count() > 0;
            }
            if !is_stale {
                app.update_sub_app_by_label(RenderApp);
                has_drawn = true;
            }
            pipelines(app).waiting_pipelines().count()
        });
        if is_stale {
            app.update_sub_app_by_label(RenderApp);
        }
        app.sub_app_mut(RenderApp).world_mut().despawn(window);
    }

    /// The size of the picture, and its red, green and blue bytes.
    pub fn read(&mut self, max_width: u32) -> Result<([u32; 2], Vec<u8>), String> {
        let (device, queue, [full_width, full_height]) = (&self.device, &self.queue, self.size);
        let width = max_width.clamp(1, full_width);
        let height = (full_height * width / full_width).max(1);
        let small = texture(device, [width, height]);
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes * height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let shrinker = self.shrinker.get_or_insert_with(|| blitter(device, FORMAT));
        shrinker.copy(device, &mut encoder, &self.view, &small.create_view(&Default::default()));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(small.as_image_copy(), target, small.size());
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| error.to_string())?;
        let rgba = buffer.get_mapped_range(..).map_err(|error| error.to_string())?;
        Ok(([width, height], without_alpha(&rgba, width as usize, row_bytes as usize)))
    }
}

fn pipelines(app: &mut App) -> Mut<'_, PipelineCache> {
    app.sub_app_mut(RenderApp).world_mut().resource_mut()
}

pub fn blitter(device: &Device, format: TextureFormat) -> TextureBlitter {
    TextureBlitterBuilder::new(device, format).sample_type(FilterMode::Linear).build()
}

/// Plain loops, since iterators are slow in a debug build.
fn without_alpha(rgba: &[u8], width: usize, row_bytes: usize) -> Vec<u8> {
    let mut rgb = vec![0; rgba.len() / row_bytes * width * 3];
    let (out, mut to) = (&mut rgb[..], 0);
    for row in rgba.chunks(row_bytes) {
        let mut rest = &row[..width * 4];
        while let [red, green, blue, _, later @ ..] = rest {
            (out[to], out[to + 1], out[to + 2]) = (*red, *green, *blue);
            (rest, to) = (later, to + 3);
        }
    }
    rgb
}

fn size_of(window: &Window) -> [u32; 2] {
    window.physical_size().to_array().map(|side| side.max(1))
}

fn texture(device: &Device, [width, height]: [u32; 2]) -> Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
