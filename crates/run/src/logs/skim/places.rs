//! The parts of a line that a question reads, and where they start in the line at hand.

use tickscope_format::tree::Key;

use super::scanner::Scanner;

/// An index into [`Places`].
pub type Place = usize;

/// A tree of keys.
pub struct Places {
    children: Vec<Vec<Child>>,
    starts: Vec<Option<usize>>,
}

struct Child {
    name: String,
    /// The item that the name stands for in a list.
    index: Option<usize>,
    place: Place,
}

impl Default for Places {
    fn default() -> Self {
        Self { children: vec![Vec::new()], starts: vec![None] }
    }
}

impl Places {
    pub const LINE: Place = 0;

    /// The place that `keys` lead to from `parent`.
    pub fn add(&mut self, parent: Place, keys: &[Key]) -> Place {
        keys.iter().fold(parent, |parent, key| {
            let name = key.text().into_owned();
            self.child(parent, name.as_bytes()).unwrap_or_else(|| {
                let index = name.parse().ok().filter(|index: &usize| index.to_string() == name);
                let place = self.children.len();
                self.children[parent].push(Child { name, index, place });
                self.children.push(Vec::new());
                self.starts.push(None);
                place
            })
        })
    }

    #[inline]
    pub fn child(&self, parent: Place, name: &[u8]) -> Option<Place> {
        self.children[parent].iter().find(|it| it.name.as_bytes() == name).map(|it| it.place)
    }

    #[inline]
    pub fn start_of(&self, place: Place) -> Option<usize> {
        self.starts[place]
    }

    #[inline]
    pub fn begin_line(&mut self) {
        self.starts.fill(None);
    }

    /// Notes that the value of `place` starts at `at`, and finds the places in it. Returns its end.
    pub fn find(
        &mut self,
        line: Scanner<'_>,
        place: Place,
        at: usize,
        depth: usize,
    ) -> Option<usize> {
        // A key that comes twice needs a remark.
        if self.starts[place].replace(at).is_some() {
            return None;
        }
        match line.byte(at) {
            _ if self.children[place].is_empty() => line.skip(at, depth),
            b'{' => line.fields(at, depth + 1, |name, at| match self.child(place, name) {
                _ if name.contains(&b'\\') => None,
                Some(child) => self.find(line, child, at, depth + 1),
                None => line.skip(at, depth + 1),
            }),
            b'[' => line.items(at, depth + 1, |index, at| {
                match self.children[place].iter().find(|it| it.index == Some(index)) {
                    Some(child) => self.find(line, child.place, at, depth + 1),
                    None => line.skip(at, depth + 1),
                }
            }),
            _ => line.skip(at, depth),
        }
    }
}
