//! Numbers the forms that the lines of a log have had. A form is the keys of a line, in their order.

use std::collections::HashMap;

/// A log whose keys are always new would otherwise fill the memory.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Forms {
    /// Each key is followed by a quote, which none of them has.
    numbers: HashMap<String, usize>,
    bytes: usize,
    /// Only its room is kept.
    form: String,
}

impl Forms {
    /// `None` if the form is new, and there is no room for it.
    pub fn number_of<'a>(&mut self, keys: impl Iterator<Item = &'a str>) -> Option<usize> {
        self.form.clear();
        self.form.extend(keys.flat_map(|key| [key, "\""]));
        if let Some(&number) = self.numbers.get(&self.form) {
            return Some(number);
        }
        self.bytes = Some(self.bytes + self.form.len()).filter(|&bytes| bytes <= MAX_BYTES)?;
        self.numbers.insert(self.form.clone(), self.numbers.len());
        Some(self.numbers.len() - 1)
    }
}
