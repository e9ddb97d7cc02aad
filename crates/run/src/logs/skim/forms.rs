//! The forms that the lines of a log have had. A form is the keys of a line, in their order.

use std::sync::Arc;

use super::{
    places::{Place, Places},
    scanner::{Scanner, plain},
    window::Start,
};

/// A log whose keys are always new would otherwise fill the memory.
const MAX_LEADS: usize = 1 << 16;
const MAX_CHOICES: usize = 32;
/// The first leads of a line, without and with other text before its object.
const FIRST_LEADS: usize = 2;

/// What is written before a value, such as `, "x": `, or after the last one.
#[derive(Default)]
struct Lead {
    text: Box<str>,
    /// The same, if it fits a window.
    start: Option<Start>,
    /// `None` if it ends the line.
    key: Option<Arc<str>>,
    place: Option<Place>,
    /// Those that have followed it.
    next: Vec<usize>,
}

/// A tree of leads, in which each path is a form.
pub struct Forms {
    leads: Vec<Lead>,
    /// The leads of the line at hand, each with the start of its value.
    values: Vec<(usize, usize)>,
}

impl Default for Forms {
    fn default() -> Self {
        Self { leads: Vec::from_iter((0..FIRST_LEADS).map(|_| Lead::default())), values: vec![] }
    }
}

impl Forms {
    /// Checks the object that starts at `at` and ends the line, and returns the number of its form.
    #[inline]
    pub fn scan(&mut self, line: Scanner<'_>, mut at: usize, places: &mut Places) -> Option<usize> {
        let mut last = usize::from(at > 0);
        self.values.clear();
        places.begin_line();
        loop {
            let window = line.window(at)?;
            let comes = |lead: &Lead| match &lead.start {
                Some(start) => start.begins(window),
                None => line.line().get(at..).is_some_and(|rest| rest.starts_with(&*lead.text)),
            };
            let known = self.leads[last].next.iter().find(|&&it| comes(&self.leads[it]));
            last = if let Some(&known) = known { known } else { self.add(last, line, at, places)? };
            let Lead { text, key, place, .. } = &self.leads[last];
            if key.is_none() {
                return (at + text.len() == line.line().len()).then_some(last);
            }
            at = line.spaces(at + text.len());
            self.values.push((last, at));
            at = match *place {
                Some(place) => places.find(line, place, at, 1),
                None => line.skip(at, 1),
            }?;
        }
    }

    /// The keys of the line at hand.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(|&(lead, _)| self.leads[lead].key.as_deref())
    }

    /// Where the value of its key at `position` starts.
    #[inline]
    pub fn start_of(&self, position: usize) -> usize {
        self.values[position].1
    }

    #[cold]
    fn add(&mut self, last: usize, line: Scanner<'_>, at: usize, places: &Places) -> Option<usize> {
        if self.leads.len() == MAX_LEADS || self.leads[last].next.len() == MAX_CHOICES {
            return None;
        }
        let sign = line.spaces(at);
        let (key, end) = match (last < FIRST_LEADS, line.byte(sign)) {
            (true, b'{') | (false, b',') => {
                let (name, value) = line.key(line.spaces(sign + 1))?;
                (Some(plain(&line.line().as_bytes()[name])?), value)
            }
            (false, b'}') if matches!(&line.line()[sign..], "}" | "},") => {
                (None, line.line().len())
            }
            _ => return None,
        };
        let place = key.and_then(|key| places.child(Places::LINE, key.as_bytes()));
        let (text, new) = (line.line()[at..end].into(), self.leads.len());
        let start = Start::of(line.window(at)?, end - at);
        self.leads.push(Lead { text, start, key: key.map(Arc::from), place, next: Vec::new() });
        // It goes first, since an older `}` is the start of `},`.
        self.leads[last].next.insert(0, new);
        Some(new)
    }
}
