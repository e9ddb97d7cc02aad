//! Finds out whether a map key such as `7` was a number or a text.
//!
//! A tree holds every key as text, and the type that reads it says what it was. But a flattened
//! struct or an untagged enum takes its keys before it knows their type. So they are read as text,
//! then all as what they look like, and then in each combination of fields.

/// With more fields than this, only the first two guesses are tried.
const MAX_FIELDS_TO_COMBINE: usize = 6;

#[derive(Default)]
pub struct KeyGuesses {
    /// The fields whose maps have had an ambiguous key.
    fields: Vec<String>,
    attempt: usize,
}

impl KeyGuesses {
    /// Whether it is spelt as a whole number, a bool or a tuple is.
    pub fn is_ambiguous(key: &str) -> bool {
        key.parse::<i128>().is_ok_and(|number| number.to_string() == key)
            || key.parse::<bool>().is_ok()
            || (key.starts_with('(') && key.ends_with(')'))
    }

    /// Whether to read this key of the map in `field` as what it looks like.
    pub fn is_typed(&mut self, field: &str, key: &str) -> bool {
        if !Self::is_ambiguous(key) {
            return false;
        }
        let known = self.fields.iter().position(|known| known == field);
        let index = known.unwrap_or(self.fields.len());
        if known.is_none() && index <= MAX_FIELDS_TO_COMBINE {
            self.fields.push(field.into());
        }
        // Each bit turns one field back to text.
        self.attempt.checked_sub(1).is_some_and(|as_text| as_text >> index & 1 == 0)
    }

    /// Goes on to the next guess, if there is one.
    pub fn try_next(&mut self) -> bool {
        self.attempt += 1;
        match self.fields.len() {
            count @ ..=MAX_FIELDS_TO_COMBINE => self.attempt < 1 << count,
            _ => self.attempt == 1,
        }
    }

    /// Whether serde's `error` is that an ambiguous key was read as text.
    pub fn is_blamed_in(error: &str) -> bool {
        let key = error.strip_prefix("invalid type: string \"").and_then(|it| it.split('"').next());
        key.is_some_and(Self::is_ambiguous)
    }
}
