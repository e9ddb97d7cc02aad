//! Takes the place of Bevy's `AudioPlugin`, whose sounds end by the speaker's clock.
//!
//! The game's `AudioSink` plays silence of the sound's length, on the steps' time. In live play, a
//! second player makes the sound, and does what the sink is told.

use std::{collections::HashMap, num::NonZero, sync::Mutex, time::Duration};

use bevy_app::prelude::*;
use bevy_asset::{Asset, AssetApp, AssetId, Assets};
use bevy_audio::{
    AudioLoader, AudioPlayer, AudioSink, AudioSinkPlayback, AudioSource, Decodable,
    DefaultSpatialScale, GlobalVolume, Pitch, PlaybackMode, PlaybackSettings,
};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use rodio::{
    DeviceSinkBuilder, MixerDeviceSink, Player, Source, queue::SourcesQueueOutput, source::Zero,
};

use super::game::Happened;

const SILENCE_RATE: NonZero<u32> = NonZero::new(1000).unwrap();

pub struct SoundPlugin;

#[derive(Resource, Default)]
struct Speaker {
    /// It is opened when play first goes on.
    device: Option<MixerDeviceSink>,
    is_on: bool,
}

#[derive(Component)]
struct Playing {
    silence: Mutex<SourcesQueueOutput>,
    /// How much of the silence is due, in samples.
    due: f64,
    heard: Option<Player>,
}

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<GlobalVolume>()
            .init_resource::<DefaultSpatialScale>()
            .init_resource::<Speaker>()
            .init_asset::<AudioSource>()
            .init_asset::<Pitch>()
            .init_asset_loader::<AudioLoader>()
            .add_systems(PostUpdate, (play::<AudioSource>, start::<AudioSource>).chain())
            .add_systems(PostUpdate, (play::<Pitch>, start::<Pitch>).chain());
    }
}

pub fn set_paused(world: &mut World, is_paused: bool) {
    let Some(mut speaker) = world.get_resource_mut::<Speaker>() else { return };
    speaker.is_on = !is_paused;
    if speaker.is_on && speaker.device.is_none() {
        speaker.device = DeviceSinkBuilder::open_default_sink().ok();
    }
    // The next step sets each going again.
    let mut sounds = world.query::<&Playing>();
    sounds.iter(world).flat_map(|it| &it.heard).for_each(Player::pause);
}

fn start<T: Asset + Decodable>(
    mut commands: Commands,
    new: Query<(Entity, &AudioPlayer<T>, &PlaybackSettings), Without<AudioSink>>,
    (sounds, volume): (Res<Assets<T>>, Res<GlobalVolume>),
    mut happened: ResMut<Happened>,
    mut lengths: Local<HashMap<AssetId<T>, Duration>>,
) {
    for (entity, AudioPlayer(handle), settings) in &new {
        let Some(sound) = sounds.get(handle) else { continue };
        let file = handle.path().and_then(|it| it.path().file_name());
        happened.0.push(file.map_or("sound".into(), |it| it.to_string_lossy().into()));
        let (player, output) = Player::new();
        let silence = Zero::new(NonZero::<u16>::MIN, SILENCE_RATE);
        if let PlaybackMode::Loop = settings.mode {
            player.append(silence);
        } else {
            let whole = *lengths.entry(handle.id()).or_insert_with(|| length_of(sound.decoder()));
            let length = whole.saturating_sub(settings.start_position.unwrap_or_default());
            player.append(silence.take_duration(length.min(settings.duration.unwrap_or(length))));
        }
        let mut sink = AudioSink::new(player);
        sink.set_speed(settings.speed);
        sink.set_volume(settings.volume * volume.volume);
        settings.muted.then(|| sink.mute());
        settings.paused.then(|| sink.pause());
        commands
            .entity(entity)
            .insert((sink, Playing { silence: output.into(), due: 0.0, heard: None }));
    }
}

fn length_of(sound: impl Source) -> Duration {
    let per_second = f64::from(sound.sample_rate().get()) * f64::from(sound.channels().get());
    sound
        .total_duration()
        .unwrap_or_else(|| Duration::from_secs_f64(sound.count() as f64 / per_second))
}

fn play<T: Asset + Decodable>(
    mut commands: Commands,
    mut all: Query<(Entity, &AudioPlayer<T>, &PlaybackSettings, &AudioSink, &mut Playing)>,
    (sounds, speaker, time): (Res<Assets<T>>, Res<Speaker>, Res<Time<Real>>),
) {
    for (entity, AudioPlayer(handle), settings, sink, playing) in &mut all {
        let Playing { silence, due, heard } = playing.into_inner();
        if let Some(device) = speaker.device.as_ref().filter(|_| speaker.is_on && !sink.empty())
            && let Some(sound) = sounds.get(handle)
        {
            let heard =
                heard.get_or_insert_with(|| heard_from(sound, settings, sink.position(), device));
            heard.set_volume(if sink.is_muted() { 0.0 } else { sink.volume().to_linear() });
            heard.set_speed(sink.speed());
            if sink.is_paused() { heard.pause() } else { heard.play() }
        }
        *due += time.delta_secs_f64() * f64::from(sink.speed()) * f64::from(SILENCE_RATE.get());
        silence.get_mut().into_iter().for_each(|it| it.take(*due as usize).for_each(drop));
        *due = due.fract();
        if sink.empty() {
            *heard = None;
            let mut entity = commands.entity(entity);
            match settings.mode {
                PlaybackMode::Despawn => entity.despawn(),
                PlaybackMode::Remove => {
                    entity.remove::<(AudioPlayer<T>, AudioSink, PlaybackSettings, Playing)>();
                }
                PlaybackMode::Once | PlaybackMode::Loop => {}
            }
        }
    }
}

/// A loop starts from its beginning, since to find its place it would have to be decoded that far.
fn heard_from(
    sound: &impl Decodable,
    settings: &PlaybackSettings,
    position: Duration,
    device: &MixerDeviceSink,
) -> Player {
    let player = Player::connect_new(device.mixer());
    let part = sound.decoder().skip_duration(settings.start_position.unwrap_or_default());
    let part =
        part.take_duration(settings.duration.unwrap_or(Duration::from_secs(u32::MAX.into())));
    match settings.mode {
        PlaybackMode::Loop => player.append(part.repeat_infinite()),
        _ => player.append(part.skip_duration(position)),
    }
    player
}
