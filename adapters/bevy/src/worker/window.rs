//! The window of live play. It shows the game's screen, and keeps what is typed in it from the game.

use std::{collections::BTreeSet, mem, sync::Arc, time::Duration};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Vec2};
use bevy_render::{
    RenderApp,
    renderer::{RenderAdapter, RenderInstance},
};
use bevy_window::{CursorGrabMode, CursorOptions};
use bevy_winit::converters::{convert_keyboard_input, convert_mouse_button};
use wgpu::{CurrentSurfaceTexture, Surface, SurfaceConfiguration, util::TextureBlitter};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{DeviceEvent, DeviceId, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    platform::pump_events::EventLoopExtPumpEvents,
    window::{self, Window, WindowAttributes, WindowId},
};

use super::{
    input::WHEEL,
    keyboard::words_for,
    screen::{Screen, blitter},
};

const PIXELS_PER_NOTCH: f32 = 40.0;

pub struct LiveWindow {
    events: EventLoop<()>,
    listener: Listener,
    window: Arc<Window>,
    surface: Surface<'static>,
    configuration: SurfaceConfiguration,
    is_configured: bool,
    blitter: TextureBlitter,
    title: String,
    /// Whether the game hides the pointer, and how it grabs it.
    cursor: (bool, CursorGrabMode),
    is_paused: bool,
}

#[derive(Default)]
pub struct Arrived {
    pub words: Vec<String>,
    pub is_closed: bool,
    pub needs_drawing: bool,
}

#[derive(Default)]
struct Listener {
    wanted: Option<WindowAttributes>,
    made: Option<Result<Window, String>>,
    arrived: Arrived,
    held: BTreeSet<String>,
    pointer: Option<DVec2>,
    motion: DVec2,
    wheel: Vec2,
    screen_size: [u32; 2],
}

impl LiveWindow {
    pub fn open(app: &App, screen: &Screen) -> Result<Self, String> {
        Self::try_open(app, screen).map_err(|why| format!("The window cannot open: {why}"))
    }

    fn try_open(app: &App, screen: &Screen) -> Result<Self, Box<dyn std::error::Error>> {
        let (world, renderer) = (app.world(), app.sub_app(RenderApp).world());
        let [width, height] = screen.size;
        let title = world.get::<bevy_window::Window>(screen.window).map(|it| it.title.clone());
        let title = title.unwrap_or_default();
        let wanted = Window::default_attributes().with_title(&title).with_resizable(false);
        let wanted = Some(wanted.with_inner_size(LogicalSize::new(width, height)));
        let mut listener = Listener { wanted, screen_size: screen.size, ..Listener::default() };
        let mut events = EventLoop::new()?;
        while listener.made.is_none() {
            events.pump_app_events(Some(Duration::from_millis(10)), &mut listener);
        }
        let window = Arc::new(listener.made.take().ok_or("it was not made")??);
        let surface = renderer.resource::<RenderInstance>().create_surface(window.clone())?;
        let configuration =
            surface.get_default_config(renderer.resource::<RenderAdapter>(), width, height);
        let mut configuration = configuration.ok_or("the graphics card cannot draw in it")?;
        let format = configuration.format.add_srgb_suffix();
        configuration.view_formats.push(format);
        // Tickscope keeps the time.
        configuration.present_mode = wgpu::PresentMode::AutoNoVsync;
        Ok(Self {
            events,
            listener,
            window,
            surface,
            configuration,
            is_configured: false,
            blitter: blitter(&screen.device, format),
            title,
            cursor: (false, CursorGrabMode::None),
            is_paused: true,
        })
    }

    pub fn take_arrived(&mut self) -> Arrived {
        let listener = &mut self.listener;
        self.events.pump_app_events(Some(Duration::ZERO), listener);
        if let Some(pointer) = listener.pointer.take() {
            let size = DVec2::from(<[f64; 2]>::from(self.window.inner_size()));
            let [x, y] =
                (pointer / size * DVec2::from(listener.screen_size.map(f64::from))).to_array();
            listener
                .arrived
                .words
                .extend([format!("MouseX={}", x as i32), format!("MouseY={}", y as i32)]);
        }
        let motion = mem::take(&mut listener.motion);
        if motion != DVec2::ZERO && self.cursor.1 != CursorGrabMode::None && self.window.has_focus()
        {
            listener.arrived.words.push(format!("motion={},{}", motion.x, motion.y));
        }
        mem::take(&mut listener.arrived)
    }

    /// A paused game lets go of the pointer.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        let (is_hidden, grab) = if is_paused { (false, CursorGrabMode::None) } else { self.cursor };
        self.window.set_cursor_visible(!is_hidden);
        let modes = match grab {
            CursorGrabMode::None => [window::CursorGrabMode::None; 2],
            CursorGrabMode::Confined => {
                [window::CursorGrabMode::Confined, window::CursorGrabMode::Locked]
            }
            CursorGrabMode::Locked => {
                [window::CursorGrabMode::Locked, window::CursorGrabMode::Confined]
            }
        };
        // Most systems have only one of the two.
        _ = modes.into_iter().find(|&mode| self.window.set_cursor_grab(mode).is_ok());
    }

    pub fn show(&mut self, world: &World, screen: &Screen) {
        self.follow(world, screen);
        let (size, configuration) = (self.window.inner_size(), &mut self.configuration);
        let size = (size.width.max(1), size.height.max(1));
        if !self.is_configured || size != (configuration.width, configuration.height) {
            (configuration.width, configuration.height) = size;
            self.surface.configure(&screen.device, configuration);
        }
        let frame = self.surface.get_current_texture();
        self.is_configured = !matches!(frame, CurrentSurfaceTexture::Outdated);
        if let CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) =
            frame
        {
            let format = configuration.view_formats.last().copied();
            let view = frame
                .texture
                .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let mut encoder = screen.device.create_command_encoder(&Default::default());
            self.blitter.copy(&screen.device, &mut encoder, &screen.view, &view);
            screen.queue.submit([encoder.finish()]);
            screen.queue.present(frame);
        }
    }

    /// Does what the game has asked of its window.
    fn follow(&mut self, world: &World, screen: &Screen) {
        if mem::replace(&mut self.listener.screen_size, screen.size) != screen.size {
            _ = self.window.request_inner_size(LogicalSize::<u32>::from(screen.size));
        }
        if let Some(it) =
            world.get::<bevy_window::Window>(screen.window).filter(|it| it.title != self.title)
        {
            self.title.clone_from(&it.title);
            self.window.set_title(&self.title);
        }
        let cursor =
            world.get::<CursorOptions>(screen.window).map(|it| (!it.visible, it.grab_mode));
        if let Some(cursor) = cursor.filter(|it| *it != self.cursor) {
            self.cursor = cursor;
            self.set_paused(self.is_paused);
        }
    }
}

impl Listener {
    fn add(&mut self, word: String) {
        let is_news = match word.split_at(1) {
            ("+", name) => self.held.insert(name.into()),
            ("-", name) => self.held.remove(name),
            _ => true,
        };
        self.arrived.words.extend(is_news.then_some(word));
    }

    fn turn_wheel(&mut self, notches: Vec2) {
        self.wheel += notches;
        for (name, way) in WHEEL {
            while self.wheel.dot(way) >= 1.0 {
                self.wheel -= way;
                self.arrived.words.extend([format!("+{name}"), format!("-{name}")]);
            }
        }
    }
}

impl ApplicationHandler for Listener {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(wanted) = self.wanted.take() {
            self.made = Some(events.create_window(wanted).map_err(|error| error.to_string()));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => self.arrived.is_closed = true,
            WindowEvent::RedrawRequested => self.arrived.needs_drawing = true,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let input = convert_keyboard_input(&event, Entity::PLACEHOLDER);
                words_for(&input).into_iter().for_each(|word| self.add(word));
            }
            WindowEvent::Focused(false) => {
                let held = mem::take(&mut self.held).into_iter();
                self.arrived.words.extend(held.map(|name| format!("-{name}")));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Some(DVec2::new(position.x, position.y))
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let sign = if state.is_pressed() { '+' } else { '-' };
                self.add(format!("{sign}Mouse{:?}", convert_mouse_button(button)));
            }
            WindowEvent::MouseWheel { delta, .. } => self.turn_wheel(match delta {
                MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                MouseScrollDelta::PixelDelta(it) => {
                    Vec2::new(it.x as f32, it.y as f32) / PIXELS_PER_NOTCH
                }
            }),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event {
            self.motion += DVec2::from(delta);
        }
    }
}
