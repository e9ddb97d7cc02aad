//! The window's side of `--watch-code`: what it tells the next build, and how that takes over.

use std::{io, path::PathBuf};

use egui::{Context, Rect, ViewportCommand};
use serde::{Deserialize, Serialize};
use tickscope_run::{file_version::FileVersion, text::read_ron};

use super::App;
use crate::{
    session::{
        CommandResult, ConfigCommand, Place, Session, SessionFactory,
        file::RunOrigin,
        rebuild::{HandedOver, Incoming, Rebuilder},
    },
    ui::{command::KeyMapCommand, settings::Settings},
};

/// What the person sees, apart from the run. Both programs have the same version of Tickscope
/// unless that was just updated, and then missing fields take their defaults.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct HandedView {
    /// The position of the window's frame, with the size of its inside.
    pub window: Option<Rect>,
    /// Otherwise the person is probably typing in an editor, and must keep the keyboard.
    pub has_focus: bool,
    pub settings: Settings,
    title: String,
    is_unsaved: bool,
    /// With whether it is still as this window last read or wrote it.
    recording: Option<(HandedPath, bool)>,
    scenario: Option<HandedPath>,
    config: Option<HandedPath>,
    keys: Option<HandedPath>,
    place: Place,
    speed: i8,
    pilot_plays: bool,
    is_scene_large: bool,
}

/// Unlike a `PathBuf`, it can be serialized whether or not it is Unicode.
type HandedPath = std::ffi::OsString;

#[derive(Default)]
pub(super) struct CodeWatch {
    pub rebuilder: Option<Rebuilder>,
    /// The old program, until it has been told that this window shows the run.
    pub predecessor: Option<Incoming>,
    pub handed_over: std::rc::Rc<std::cell::Cell<Option<HandedOver>>>,
}

impl HandedOver {
    /// Call this once the window has closed.
    pub(super) fn wait_for_successors(self) {
        // Nothing is written to the pipe. It only ends.
        _ = self.successors.map(|mut pipe| io::copy(&mut pipe, &mut io::sink()));
    }
}

impl App {
    /// Opens the run that the old program left, and plays its input under this build.
    pub(super) fn take_over(
        factory: SessionFactory,
        incoming: &Incoming,
    ) -> CommandResult<(Self, HandedView)> {
        let (run, view) = incoming.read()?;
        let view: HandedView = ron::from_str(&view).map_err(|error| error.to_string())?;
        let mut session = factory.unchecked(run, view.title.clone());
        session.context.document.is_unsaved = view.is_unsaved;
        session.go_to(&view.place);
        session.set_up_as(&view.place);
        session.replay_under_this_build()?;

        let transport = &mut session.transport;
        transport.speed = view.speed;
        transport.pilot_plays = transport.has_pilot && view.pilot_plays;
        if let Some((path, is_unchanged)) = view.recording.clone() {
            let path = PathBuf::from(path);
            let version = FileVersion::of(&path).ok().filter(|_| is_unchanged);
            session.file.origin = RunOrigin::Recording { path, version };
        } else if let Some(path) = view.scenario.as_deref().map(std::path::Path::new) {
            let mut watcher = session.context.watch(path)?;
            read_ron(path).iter().for_each(|text| watcher.note_own_save(text));
            session.file.origin = RunOrigin::Scenario(watcher);
        }

        let status = std::mem::take(&mut session.context.notices.status);
        let mut app = Self::new(factory, session);
        app.panels.is_scene_large = view.is_scene_large;
        app.show_timeline_of(&view.place);
        // A file that has gone must not stop the new build.
        if let Some(path) = view.keys.clone() {
            app.report(crate::session::Topic::Keys, |app| {
                app.open_key_file(KeyMapCommand::Watch(path.into()))
            });
        }
        if let Some(path) = view.config.clone() {
            app.report(crate::session::Topic::Config, |app| {
                app.session.apply(ConfigCommand::Watch(path.into()))
            });
        }
        app.notices().say(status);
        Ok((app, view))
    }

    pub(super) fn update_code_watch(&mut self, ctx: &Context) -> CommandResult {
        // By the second frame, the first is on the screen.
        if let Some(old) = self.code_watch.predecessor.take_if(|_| ctx.cumulative_frame_nr() > 1) {
            old.answer(None);
        }
        if self.code_watch.predecessor.is_some() {
            ctx.request_repaint();
        }
        let place = self.code_watch.rebuilder.is_some().then(|| self.place());
        let Some((rebuilder, mut place)) = self.code_watch.rebuilder.as_mut().zip(place) else {
            return Ok(());
        };
        // It is handed over by itself, since a save made meanwhile must take effect.
        place.config = None;
        let (outer, inner) =
            ctx.input(|input| (input.viewport().outer_rect, input.viewport_rect()));
        let view = |session: &Session| {
            let (file, transport) = (&session.file, &session.transport);
            let view = HandedView {
                window: Some(Rect::from_min_size(
                    outer.unwrap_or(inner).min * ctx.zoom_factor(),
                    inner.size() * ctx.zoom_factor(),
                )),
                has_focus: ctx.input(|input| input.focused),
                settings: self.settings.clone(),
                title: session.title.clone(),
                is_unsaved: session.is_unsaved,
                recording: file
                    .recording_path()
                    .map(|it| (it.into(), !file.has_changed_on_disk(it))),
                scenario: file.scenario_path().map(Into::into),
                config: session.config.path().map(Into::into),
                keys: self.key_file.as_ref().map(|it| it.path().into()),
                place: place.clone(),
                speed: transport.speed,
                pilot_plays: transport.pilot_plays,
                is_scene_large: self.panels.is_scene_large,
            };
            ron::to_string(&view).expect("RON takes every field")
        };
        if let Some(handed_over) = rebuilder.update(&mut self.session, view)? {
            self.code_watch.rebuilder = None;
            self.code_watch.handed_over.set(Some(handed_over));
            // The new program now holds the work, and has its own recovery file.
            self.session.context.document.is_unsaved = false;
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        Ok(())
    }
}
