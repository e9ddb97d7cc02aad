//! The first step at which each field of two runs differs, and in what way.

use std::collections::{HashMap, HashSet};

use tickscope_format::tree::{GroupKind, Key, Path, Pattern, Value};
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
}

impl FirstSteps {
    pub fn is_full(&self) -> bool {
        self.list.len() >= MAX_FIELDS
    }

    /// Takes down the differences of one step, and returns those in fields that both runs have.
    /// `ever_has` scans a side for a field.
    pub fn add<E>(
        &mut self,
        step: u64,
        trees: &[Value; 2],
        found: &[Difference],
        mut ever_has: impl FnMut(usize, &Pattern) -> Result<bool, E>,
    ) -> Result<Vec<Difference>, E> {
        let (mut shared, mut reordered) = (Vec::new(), HashMap::new());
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
            let mut lists = (0..path.0.len()).filter(|&it| matches!(path.0[it], Key::Index(_)));
            let list = lists.find(|&depth| {
                let keys = &path.0[..depth];
                *reordered.entry(keys).or_insert_with(|| has_same_members(trees, keys))
            });
            match list {
                Some(depth) => {
                    self.note(name_of(&Path(path.0[..depth].into())), step, HowItDiffers::Order)
                }
                None => self.note(name_of(path), step, HowItDiffers::Value),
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

fn has_same_members(trees: &[Value; 2], list: &[Key]) -> bool {
    let [a, b] = trees.each_ref().map(|tree| {
        let Value::Group(list) = list.iter().try_fold(tree, Value::child)? else { return None };
        let mut members = Vec::from_iter(list.children.iter().map(|(_, it)| it.to_bytes()));
        members.sort_unstable();
        (list.kind == GroupKind::List).then_some(members)
    });
    a.is_some() && a == b
}
