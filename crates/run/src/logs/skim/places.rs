//! The parts of a line that a question reads, and where they start in the line at hand.

use fearless_simd::Simd;
use tickscope_format::tree::Key;

use super::{
    group::BLOCK_BYTES,
    scanner::{Next, Scanner, WINDOW_BYTES},
};
use crate::logs::json::MAX_DEPTH;

/// An object with more fields is left to the parser, since its leads would fill the memory.
const MAX_LEADS: usize = 1 << 16;

/// An index into [`Places`].
pub type Place = usize;

/// A tree of keys, whose root is a line or a member.
#[derive(Default)]
pub struct Places {
    root: Part,
    starts: Vec<Option<usize>>,
}

#[derive(Default)]
struct Part {
    children: Vec<Child>,
    /// As the last object here had them. The next one is likely to have the same.
    leads: Vec<Lead>,
    has_new_keys: bool,
}

struct Child {
    name: String,
    /// The item that the name stands for in a list.
    index: Option<usize>,
    place: Place,
    part: Part,
}

/// What is written before a value, such as `, "x": `, or after the last one. It has been checked.
#[derive(Default)]
struct Lead {
    text: Vec<u8>,
    /// The start of the same.
    window: [u8; WINDOW_BYTES],
    ends_object: bool,
    key: String,
    /// The index of the child with this key.
    child: Option<usize>,
    /// Where its value starts in the line at hand.
    value: usize,
    /// Set while its value is an object that nobody reads, and is too short to repay a block.
    short_object: Option<Box<Part>>,
}

impl Places {
    /// The place that `keys` lead to. There must be one or more.
    pub fn add(&mut self, keys: &[Key]) -> Place {
        let (mut part, mut place) = (&mut self.root, 0);
        for key in keys {
            let name = key.text().into_owned();
            let known = part.children.iter().position(|child| child.name == name);
            let child = known.unwrap_or_else(|| {
                let index = name.parse().ok().filter(|index: &usize| index.to_string() == name);
                let place = self.starts.len();
                part.children.push(Child { name, index, place, part: Part::default() });
                self.starts.push(None);
                part.children.len() - 1
            });
            let child = &mut part.children[child];
            (part, place) = (&mut child.part, child.place);
        }
        place
    }

    /// Checks the object that starts at `at` and ends the line, and finds the places in it.
    #[inline(always)]
    pub fn find_in_line<S: Simd>(&mut self, scanner: Scanner<'_, S>, at: usize) -> Option<()> {
        self.starts.fill(None);
        (scanner.line.byte(at) == b'{').then_some(())?;
        let end = self.root.find_in_object(scanner, at, 1, &mut self.starts)?;
        matches!(scanner.line.from(end), [] | [b',']).then_some(())
    }

    /// Finds the places in the value at `at`, and returns its end.
    #[inline]
    pub fn find_in_value<S: Simd>(&mut self, scanner: Scanner<'_, S>, at: usize) -> Option<usize> {
        self.starts.fill(None);
        self.root.find(scanner, at, 1, &mut self.starts)
    }

    #[inline]
    pub fn start_of(&self, place: Place) -> Option<usize> {
        self.starts[place]
    }

    /// The keys of the line at hand, in their order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.root.leads.iter().take_while(|lead| !lead.ends_object).map(|lead| &*lead.key)
    }

    /// Where the value of the key at this position starts.
    #[inline]
    pub fn start_of_key(&self, position: usize) -> usize {
        self.root.leads[position].value
    }

    /// Whether the keys may have changed since the last call.
    #[inline]
    pub fn take_new_keys(&mut self) -> bool {
        std::mem::take(&mut self.root.has_new_keys)
    }
}

impl Child {
    /// Notes that its value starts at `at`, and finds the places in that. Returns its end.
    #[inline(always)]
    fn find<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        at: usize,
        depth: usize,
        starts: &mut [Option<usize>],
    ) -> Option<usize> {
        // A key that comes twice needs a remark.
        match starts[self.place].replace(at) {
            Some(_) => None,
            None if self.part.children.is_empty() => scanner.skip(at, depth),
            None => self.part.find(scanner, at, depth, starts),
        }
    }
}

impl Part {
    /// Finds the places in the value at `at`, and returns its end.
    #[inline]
    fn find<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        at: usize,
        depth: usize,
        starts: &mut [Option<usize>],
    ) -> Option<usize> {
        scanner.simd.vectorize(
            #[inline(always)]
            || match scanner.line.byte(at) {
                _ if depth + 1 >= MAX_DEPTH => None,
                b'{' => self.find_in_object(scanner, at, depth + 1, starts),
                b'[' => scanner.items(
                    at,
                    #[inline(always)]
                    |index, at| match self.children.iter_mut().find(|it| it.index == Some(index)) {
                        Some(child) => child.find(scanner, at, depth + 1, starts),
                        None => scanner.skip(at, depth + 1),
                    },
                ),
                _ => scanner.skip(at, depth),
            },
        )
    }

    #[inline(always)]
    fn find_in_object<S: Simd>(
        &mut self,
        scanner: Scanner<'_, S>,
        mut at: usize,
        depth: usize,
        starts: &mut [Option<usize>],
    ) -> Option<usize> {
        for position in 0..MAX_LEADS {
            let lead = match self.leads.get_mut(position) {
                Some(lead) if lead.is_at(scanner, at) => lead,
                _ => {
                    self.read_lead(position, scanner, at)?;
                    &mut self.leads[position]
                }
            };
            if lead.ends_object {
                return Some(at + lead.text.len());
            }
            lead.value = scanner.line.spaces(at + lead.text.len());
            at = match lead.child {
                Some(child) => self.children[child].find(scanner, lead.value, depth, starts),
                None => lead.skip_value(scanner, depth),
            }?;
        }
        None
    }

    #[cold]
    fn read_lead<S: Simd>(
        &mut self,
        position: usize,
        scanner: Scanner<'_, S>,
        at: usize,
    ) -> Option<()> {
        let next = scanner.simd.vectorize(
            #[inline(always)]
            || scanner.next_in_object(at, if position == 0 { b'{' } else { b',' }),
        )?;
        let (key, end, ends_object) = match next {
            Next::Field { key, value } => (key, value, false),
            Next::End(end) => ("", end, true),
        };
        let text = scanner.line.from(0).get(at..end)?;
        self.leads.resize_with(self.leads.len().max(position + 1), Lead::default);
        self.has_new_keys = true;
        let (lead, in_window) = (&mut self.leads[position], text.len().min(WINDOW_BYTES));
        text.clone_into(&mut lead.text);
        key.clone_into(&mut lead.key);
        lead.window[..in_window].copy_from_slice(&text[..in_window]);
        lead.ends_object = ends_object;
        lead.child = self.children.iter().position(|child| child.name == key);
        Some(())
    }
}

impl Lead {
    #[inline(always)]
    fn skip_value<S: Simd>(&mut self, scanner: Scanner<'_, S>, depth: usize) -> Option<usize> {
        let at = self.value;
        if scanner.line.byte(at) != b'{' {
            return scanner.skip(at, depth);
        }
        let short =
            self.short_object.as_mut().and_then(|part| part.find(scanner, at, depth, &mut []));
        let end = if short.is_some() { short } else { scanner.skip(at, depth) };
        if end.is_some_and(|end| end - at <= BLOCK_BYTES) {
            self.short_object.get_or_insert_default();
        } else {
            self.short_object = None;
        }
        end
    }

    #[inline(always)]
    fn is_at<S: Simd>(&self, scanner: Scanner<'_, S>, at: usize) -> bool {
        match scanner.same_bytes(at, &self.window) {
            Some(same) if same >= self.text.len() => true,
            Some(WINDOW_BYTES) => scanner.line.from(at).starts_with(&self.text),
            _ => false,
        }
    }
}
