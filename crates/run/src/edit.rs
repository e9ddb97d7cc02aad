//! Changes to the presses in a log.

use std::ops::RangeInclusive;

use tickscope_engine::{EdgeKind, ReadEdge};
use tickscope_format::{
    entry::{Control, Entry, Frame},
    game::ActionIndex,
    limits::Limit,
};

use crate::branch::Branch;

/// A press as it was read: its frame, and its place among that frame's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PressAt {
    pub frame: usize,
    pub place: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Presses in the first frame and releases in the last. A hold replaces the edges during it.
    Add { control: Control, frames: RangeInclusive<usize> },
    /// Removes a press with its release.
    Remove { control: Control, press: PressAt },
    /// Moves a press with its release, so that the press is read in frame `to`.
    Move { control: Control, press: PressAt, to: usize },
    /// Replaces a press and its release with a press in the first frame and a release in the last.
    Hold { control: Control, press: PressAt, frames: RangeInclusive<usize> },
}

impl Edit {
    pub fn control(&self) -> Control {
        let (Self::Add { control, .. }
        | Self::Remove { control, .. }
        | Self::Move { control, .. }
        | Self::Hold { control, .. }) = self;
        *control
    }

    /// The first frame that it changes.
    fn first_frame(&self) -> usize {
        match self {
            Self::Add { frames, .. } => *frames.start(),
            Self::Remove { press, .. } => press.frame,
            Self::Move { press, to, .. } => press.frame.min(*to),
            Self::Hold { press, frames, .. } => press.frame.min(*frames.start()),
        }
        .max(1)
    }

    /// The edited branch. Its changed steps have no results yet.
    pub fn apply(&self, old: &Branch) -> Result<Branch, Limit> {
        let first = self.first_frame().min(old.lanes.frame_count() + 1);
        let kept = old.entries_through(first - 1);
        let mut branch = old.clone();
        branch.truncate(kept);

        let mut entries: Vec<Entry> = old.log.range(kept..old.log.len()).collect();
        let frames =
            entries.iter_mut().filter(|entry| matches!(entry, Entry::Frame(_) | Entry::Step(_)));
        let frames = (first..).zip(frames).filter_map(|(number, entry)| match entry {
            Entry::Frame(frame) => Some((number, frame)),
            _ => None,
        });
        let control = self.control();
        let held_before = control.is_held(&branch.lanes.levels);
        let mut tail = EditedFrames { control, held_before, frames: frames.collect() };
        match self {
            Self::Add { frames, .. } => tail.add(frames),
            Self::Remove { press, .. } => _ = tail.remove(*press),
            Self::Move { press, to, .. } => {
                let frames_held = tail.remove(*press);
                tail.add(&(*to..=to + frames_held));
            }
            Self::Hold { press, frames, .. } => {
                tail.remove(*press);
                tail.add(frames);
            }
        }
        entries.into_iter().try_for_each(|entry| branch.push(entry))?;
        Ok(branch)
    }
}

/// The frames from the first changed one on, by number.
struct EditedFrames<'a> {
    control: Control,
    held_before: bool,
    frames: Vec<(usize, &'a mut Frame)>,
}

impl EditedFrames<'_> {
    fn add(&mut self, numbers: &RangeInclusive<usize>) {
        let control = self.control;
        let start = self.frames.partition_point(|(number, _)| number < numbers.start());
        let end = self.frames.partition_point(|(number, _)| number <= numbers.end());
        let was_held = match start.checked_sub(1) {
            Some(before) => control.is_held(&self.frames[before].1.levels),
            None => self.held_before,
        };
        let is_tap = numbers.start() == numbers.end();
        for index in start..end {
            let (number, frame) = &mut self.frames[index];
            frame.by_pilot = false;
            if !is_tap {
                frame.edges.retain(|read| Control::of(read.edge) != control);
            }
            if index == start {
                // A tap comes after the frame's own edges.
                let is_down = if is_tap { control.is_held(&frame.levels) } else { was_held };
                frame.edges.extend(is_down.then(|| control.edge(EdgeKind::Release)));
                frame.edges.push(control.edge(EdgeKind::Press));
            }
            if *number < *numbers.end() {
                control.set_held(&mut frame.levels, true);
            } else if !control.is_held(&frame.levels) {
                // Otherwise it runs into a later hold, whose release ends both.
                frame.edges.push(control.edge(EdgeKind::Release));
            }
        }
    }

    /// Returns how many frames after the press its release came.
    fn remove(&mut self, press: PressAt) -> usize {
        let control = self.control;
        let is_release = |read: &ReadEdge<ActionIndex>| *read == control.edge(EdgeKind::Release);
        let mut frames_held = 0;
        for (number, frame) in self.frames.iter_mut().filter(|(number, _)| *number >= press.frame) {
            let from = if *number == press.frame { press.place.min(frame.edges.len()) } else { 0 };
            let mut released = false;
            frame.by_pilot = false;
            frame
                .edges
                .extract_if(from.., |read| {
                    let is_ours = !released && Control::of(read.edge) == control;
                    released |= is_release(read);
                    is_ours
                })
                .for_each(drop);
            frames_held = *number - press.frame;
            if released || !control.is_held(&frame.levels) {
                break;
            }
            control.set_held(&mut frame.levels, false);
        }
        frames_held
    }
}
