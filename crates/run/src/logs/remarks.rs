//! What the reader has to say of a log: each kind of thing once, with how often it came.

use tickscope_format::words::{counted, grouped};

pub struct Remarks {
    /// What a place in the log is called: a line, a row or an item.
    pub unit: &'static str,
    list: Vec<Remark>,
}

struct Remark {
    text: String,
    first_place: u64,
    count: u64,
    /// A step, or a part of its state, could not be read.
    is_loss: bool,
}

impl Default for Remarks {
    fn default() -> Self {
        Self { unit: "line", list: Vec::new() }
    }
}

impl Remarks {
    pub fn note(&mut self, place: u64, text: &str) {
        self.add(place, text, false);
    }

    pub fn note_loss(&mut self, place: u64, text: &str) {
        self.add(place, text, true);
    }

    /// How many there have been, of all kinds.
    pub fn count(&self) -> u64 {
        self.list.iter().map(|remark| remark.count).sum()
    }

    /// A sentence for each kind, and whether it is a loss.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = (String, bool)> {
        self.list.iter().map(|Remark { text, first_place, count, is_loss }| {
            let place = format!("{} {}", self.unit, grouped(*first_place));
            let sentence = match count {
                _ if *first_place == 0 => text.clone(),
                1 => format!("{place}: {text}"),
                _ => format!("{place} and {}: {text}", counted(count - 1, "other")),
            };
            (sentence, *is_loss)
        })
    }

    /// A `place` of 0 is the whole log.
    fn add(&mut self, place: u64, text: &str, is_loss: bool) {
        match self.list.iter_mut().find(|known| known.text == text) {
            Some(known) => known.count += 1,
            None => {
                self.list.push(Remark { text: text.into(), first_place: place, count: 1, is_loss })
            }
        }
    }
}
