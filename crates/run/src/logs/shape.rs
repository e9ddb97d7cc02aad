//! What the steps look like in a log that was not written for Tickscope, judged from its first lines.

use std::{collections::HashMap, sync::Arc};

use tickscope_format::tree::Key;

use super::record::Record;

pub struct Shape {
    /// Those of the commonest kind of line.
    keys: Vec<Key>,
    pub is_from_logger: bool,
    pub has_state_field: bool,
    pub number_key: Option<Arc<str>>,
}

impl Shape {
    /// With `must_rise`, a key that rises in all of `records` is preferred as the number.
    pub fn of(records: &[&Record], number_keys: &[Arc<str>], must_rise: bool) -> Option<Self> {
        let keys_of =
            |record: &Record| Vec::from_iter(record.object.children.iter().map(|it| it.0.clone()));
        let mut counts = HashMap::new();
        records.iter().for_each(|it| *counts.entry(keys_of(it)).or_insert(0_usize) += 1);
        let usual = records.iter().rev().max_by_key(|record| {
            let is_numbered = number_keys.iter().any(|key| record.number(key).is_some());
            let is_plain = record.prefix_bytes == 0 && !record.is_from_logger();
            (is_plain, counts[&keys_of(record)], is_numbered)
        })?;
        let mut shape = Self {
            keys: keys_of(usual),
            is_from_logger: usual.is_from_logger(),
            has_state_field: usual.get("state").is_some(),
            number_key: None,
        };
        let rises = |key: &&Arc<str>| {
            let steps = records.iter().filter(|record| shape.is_step(record));
            steps.filter_map(|record| record.number(key)).is_sorted_by(|a, b| a < b)
        };
        let mut present = number_keys.iter().filter(|key| usual.number_field(key).is_some());
        let rising = present.clone().find(|key| must_rise && rises(key));
        shape.number_key = rising.or(present.next()).cloned();
        Some(shape)
    }

    /// Whether `record` is a step, and not a message between the steps.
    pub fn is_step(&self, record: &Record) -> bool {
        let has = |key: &Key| record.object.children.iter().any(|(own, _)| own == key);
        if record.prefix_bytes > 0 || (record.is_from_logger() && !self.is_from_logger) {
            return self.keys.iter().all(has);
        }
        // A header or a last line may share a key with the steps, such as a time.
        self.number_key.as_ref().is_none_or(|number_key| {
            let mut others =
                self.keys.iter().filter(|it| !it.text().eq_ignore_ascii_case(number_key));
            record.number_field(number_key).is_some()
                || (self.keys.iter().any(has) && others.all(has))
        })
    }
}
