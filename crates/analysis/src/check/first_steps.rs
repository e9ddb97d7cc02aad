//! The first step at which each field of two runs differs, and in what way.

use std::collections::{HashMap, HashSet};

use tickscope_format::tree::{Group, GroupKind, Key, Path, Pattern, Value};
use tickscope_run::tree_diff::Difference;

/// Once runs have diverged, soon everything differs. The search ends at this many fields.
const MAX_FIELDS: usize = 256;
/// Each costs a scan of a run. Further fields that one side lacks count as ordinary differences.
const MAX_SCANS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HowItDiffers {
    Value,
    /// A list has the same members on both sides, as two `HashSet`s may.
    Order,
    /// Only this side ever has the field, as after a change to the code.
    OnlyIn(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FirstStep {
    pub path: String,
    /// Its number.
    pub step: u64,
    pub how: HowItDiffers,
}

impl FirstStep {
    /// Empty for an ordinary difference.
    pub fn remark(&self) -> &'static str {
        match self.how {
            HowItDiffers::Value => "",
            HowItDiffers::Order => "only the order differs",
            HowItDiffers::OnlyIn(0) => "only A has it",
            HowItDiffers::OnlyIn(_) => "only B has it",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct FirstSteps {
    /// In order of step.
    pub list: Vec<FirstStep>,
    seen: HashSet<(String, HowItDiffers)>,
    /// Whether that side ever has such a field.
    scanned: HashMap<(usize, Pattern), bool>,
    other_values: KnownPaths,
}

/// The differences that are in the list as another value, by the keys of their paths.
#[derive(Clone, Debug, Default)]
struct KnownPaths {
    /// For each difference that ends here: the side that lacked the field, if one did.
    lacking: Vec<Option<usize>>,
    children: Vec<(Key, Self)>,
}

impl KnownPaths {
    fn has(&self, path: &[&Key], lacking: Option<usize>) -> bool {
        let [first, rest @ ..] = path else { return self.lacking.contains(&lacking) };
        self.children.iter().find(|it| it.0 == **first).is_some_and(|it| it.1.has(rest, lacking))
    }

    fn insert(&mut self, path: &[Key], lacking: Option<usize>) {
        let [first, rest @ ..] = path else {
            return self.lacking.extend((!self.lacking.contains(&lacking)).then_some(lacking));
        };
        let index = self.children.iter().position(|it| it.0 == *first).unwrap_or_else(|| {
            self.children.push((first.clone(), Self::default()));
            self.children.len() - 1
        });
        self.children[index].1.insert(rest, lacking);
    }
}

impl FirstSteps {
    pub fn is_full(&self) -> bool {
        self.list.len() >= MAX_FIELDS
    }

    /// Gives a test of whether `add` may learn something from a difference between `trees`. In most
    /// steps after a divergence it would not, and this costs far less.
    pub fn news_in<'a>(
        &self,
        trees: [&'a Value; 2],
    ) -> impl FnMut(&[&'a Key], [Option<&Value>; 2]) -> bool {
        let mut reordered = ReorderedLists::of(trees);
        move |path, values| {
            !self.other_values.has(path, values.iter().position(Option::is_none))
                || reordered.depth_in(path).is_some()
        }
    }

    /// Takes down the differences of one step, and returns those in fields that both runs have.
    /// `ever_has` scans a side for a field.
    pub fn add<E>(
        &mut self,
        step: u64,
        trees: [&Value; 2],
        found: &[Difference],
        mut ever_has: impl FnMut(usize, &Pattern) -> Result<bool, E>,
    ) -> Result<Vec<Difference>, E> {
        let (mut shared, mut reordered) = (Vec::new(), ReorderedLists::of(trees));
        for difference in found {
            let Difference { path, a, b } = difference;
            let lacking = [a, b].iter().position(|value| value.is_none());
            if let Some(side) = lacking.filter(|_| !path.0.last().is_some_and(is_member)) {
                let key = (side, for_all_members(path));
                if !self.scanned.contains_key(&key) && self.scanned.len() < MAX_SCANS {
                    self.scanned.insert(key.clone(), ever_has(side, &key.1)?);
                }
                if self.scanned.get(&key) == Some(&false) {
                    self.note(key.1.to_string(), step, HowItDiffers::OnlyIn(1 - side));
                    continue;
                }
            }
            match reordered.depth_in(&Vec::from_iter(&path.0)) {
                Some(depth) => {
                    self.note(name_of(&Path(path.0[..depth].into())), step, HowItDiffers::Order)
                }
                None if self.is_full() => {}
                None => {
                    self.note(name_of(path), step, HowItDiffers::Value);
                    self.other_values.insert(&path.0, lacking);
                }
            }
            shared.push(difference.clone());
        }
        Ok(shared)
    }

    pub fn note(&mut self, path: String, step: u64, how: HowItDiffers) {
        if !self.is_full() && self.seen.insert((path.clone(), how)) {
            self.list.push(FirstStep { path, step, how });
        }
    }
}

pub fn name_of(path: &Path) -> String {
    if path.0.is_empty() { "state".into() } else { path.to_string() }
}

/// `bodies[*].heat` for `bodies[7].heat`, since every member has the field.
pub fn for_all_members(path: &Path) -> Pattern {
    Pattern(path.0.iter().map(|key| (!is_member(key)).then(|| key.clone())).collect())
}

/// JSON has no maps, so there a key that is a number stands for one.
fn is_member(key: &Key) -> bool {
    !matches!(key, Key::Field(name) if name.parse::<i128>().is_err())
}

/// Finds the lists that have the same members in two trees.
struct ReorderedLists<'a> {
    trees: [&'a Value; 2],
    /// The last list that was asked about at each depth, since a list's differences come in a row.
    answers: Vec<(Vec<&'a Key>, bool)>,
}

impl<'a> ReorderedLists<'a> {
    fn of(trees: [&'a Value; 2]) -> Self {
        Self { trees, answers: Vec::new() }
    }

    /// How many keys of `path` lead to the outermost such list.
    fn depth_in(&mut self, path: &[&'a Key]) -> Option<usize> {
        let mut lists = (0..path.len()).filter(|&depth| matches!(path[depth], Key::Index(_)));
        lists.find(|&depth| self.is_reordered(&path[..depth]))
    }

    fn is_reordered(&mut self, list: &[&'a Key]) -> bool {
        if let Some((_, answer)) = self.answers.iter().find(|(known, _)| known == list) {
            return *answer;
        }
        let [a, b] = self.trees.map(|tree| list.iter().copied().try_fold(tree, Value::child));
        let answer = a.zip(b).is_some_and(|(a, b)| has_same_members(a, b));
        self.answers.retain(|(known, _)| known.len() < list.len());
        self.answers.push((list.to_vec(), answer));
        answer
    }
}

fn has_same_members(a: &Value, b: &Value) -> bool {
    let (Value::Group(a), Value::Group(b)) = (a, b) else { return false };
    let is_in_b = |member: &Value| b.children.iter().any(|(_, it)| it == member);
    let sorted = |list: &Group| {
        let mut members = Vec::from_iter(list.children.iter().map(|(_, it)| it.to_bytes()));
        members.sort_unstable();
        members
    };
    let mut pairs = a.children.iter().zip(&b.children);
    (a.kind, b.kind, a.children.len()) == (GroupKind::List, GroupKind::List, b.children.len())
        // The first member that differs nearly always settles it.
        && pairs.find(|(a, b)| a.1 != b.1).is_none_or(|(a, _)| is_in_b(&a.1))
        && sorted(a) == sorted(b)
}
