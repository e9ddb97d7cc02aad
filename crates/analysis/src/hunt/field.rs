//! What one field of the state means to a search, judged by how it has changed.

use tickscope_format::tree::Path;

use super::{player::Way, sample::Reading};

/// A field is busy if it changes in more than one of this many attempts, and at least this often.
const BUSY_ATTEMPTS: u32 = 8;
const BUSY_CHANGES: u32 = 6;
/// It is also busy if it has changed this often in one attempt, as a timer does.
const RUN_CHANGES: u32 = 4;
/// Of a busy field with more values than this, only a doubling is new.
pub const FEW_VALUES: usize = 48;
const MAX_VALUES: usize = 512;
/// A field is compared with play without input this often, and then whenever its changes double.
const FIRST_TESTS: u32 = 2;
/// A change that has come in this many places, this many cells apart, belongs to no place.
const LOOSE_PLACES: usize = 3;
const LOOSE_CELLS: f64 = 2.5;
/// A number that goes both ways is no milestone if it has more values than this.
const MILESTONE_VALUES: usize = 12;
/// A count is tested this often for whether the same input raises it again.
const REPEAT_TESTS: u32 = 2;
const REPEATS: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A level's number. It goes one way, and older states then matter little.
    Scene,
    /// A room that can be left again. It is part of the place.
    Region,
    /// It counts the times that the player was put back.
    Deaths,
    /// It seldom changes, and the input decides when, as with a key or a lever.
    Milestone,
    /// The input changes it often, as with a menu's cursor. Each of its values is new once.
    Mode,
    /// Scenery, or a clock.
    #[default]
    Ignored,
}

/// Where a change was seen.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub way: Way,
    /// The move was to another room, which explains it.
    pub is_door: bool,
    /// Those that the player left.
    pub scene: u64,
    pub region: u64,
}

#[derive(Default)]
pub struct Field {
    pub path: Option<Path>,
    pub is_text: bool,
    /// In the order in which they were met.
    pub values: Vec<f64>,
    pub role: Role,
    pub first_attempt: Option<u32>,
    /// The attempts in which it fell and rose: in plain play, and as the player was moved.
    pub plain: [u32; 2],
    pub moved: [u32; 2],
    /// Those of the plain ones in which the player went to another room.
    pub at_doors: u32,
    /// The last attempt that each of those counted.
    counted: [[u32; 2]; 2],
    /// Its changes in the attempt that last changed it, and the attempts with a run of them.
    streak: u32,
    runs: u32,
    /// How often it was compared with play without input, and was the same or not.
    pub tests: u32,
    pub same: u32,
    pub different: u32,
    occasions: Vec<([f64; 2], Occasion)>,
    /// Plain play has undone one of its changes. A death may undo anything.
    is_reversible: bool,
    /// Its falls, and its rises, belong to no place.
    pub is_loose: [bool; 2],
    /// How often the input between two of its rises, played again after the second, gave a third.
    pub repeats: u32,
    pub repeat_tests: u32,
}

impl Field {
    pub fn new(Reading { value, is_text, path }: Reading) -> Self {
        Self { path, is_text, values: vec![value], ..Self::default() }
    }

    pub fn order_of(&self, value: f64) -> usize {
        self.values.iter().position(|&it| it == value).unwrap_or(self.values.len())
    }

    /// Whether it is one of the first few, in a field that has not many more.
    pub fn is_early_value(&self, value: f64) -> bool {
        self.values.len() < 4 * FEW_VALUES
            && self.values.iter().take(FEW_VALUES).any(|&it| it == value)
    }

    /// A text rises to one that was met later.
    pub fn is_rise(&self, [old, new]: [f64; 2]) -> bool {
        if self.is_text { self.order_of(new) > self.order_of(old) } else { new > old }
    }

    /// Whether a rise may yet turn out to be progress.
    pub fn is_rare(&self) -> bool {
        self.role <= Role::Milestone || self.plain[0] + self.plain[1] <= BUSY_CHANGES
    }

    /// Whether it has only risen, and might count deaths as well as levels.
    pub fn needs_repeat_test(&self) -> bool {
        let is_count = !self.is_text && self.plain[0] + self.moved[0] == 0;
        is_count
            && matches!(self.role, Role::Scene | Role::Milestone)
            && (self.repeat_tests < REPEAT_TESTS
                || self.repeats > 0
                || self.moved[1] + self.at_doors > 0)
    }

    /// Returns whether the attempt should be compared with play without input.
    pub fn note_change(
        &mut self,
        change: [f64; 2],
        occasion: Option<Occasion>,
        attempt: u32,
    ) -> bool {
        let is_moved = occasion.is_some_and(|it| it.way.is_moved && !it.is_door);
        if self.values.len() < MAX_VALUES && !self.values.contains(&change[1]) {
            self.values.push(change[1]);
        }
        self.first_attempt.get_or_insert(attempt);
        let undoes =
            |(old, it): &([f64; 2], Occasion)| *old == [change[1], change[0]] && !it.way.is_moved;
        self.is_reversible |= !is_moved && self.occasions.iter().any(undoes);
        let is_streak = self.counted.as_flattened().contains(&attempt);
        self.streak = if is_streak { self.streak + 1 } else { 1 };
        self.runs += u32::from(self.streak == RUN_CHANGES && !is_moved);
        let way = usize::from(self.is_rise(change));
        if std::mem::replace(&mut self.counted[usize::from(is_moved)][way], attempt) == attempt {
            return false;
        }
        (if is_moved { &mut self.moved } else { &mut self.plain })[way] += 1;
        self.at_doors += u32::from(occasion.is_some_and(|it| it.is_door));
        if let Some(new) =
            occasion.filter(|_| !self.is_loose[way] && self.occasions.len() < MAX_VALUES)
        {
            self.is_loose[way] = self.places_of(change, new) >= LOOSE_PLACES;
        }
        let changes: u32 = self.plain.iter().chain(&self.moved).sum();
        let tests = if self.same + self.different == 0 { 3 * FIRST_TESTS } else { FIRST_TESTS };
        self.tests < tests || changes * BUSY_ATTEMPTS <= attempt && changes.is_power_of_two()
    }

    fn places_of(&mut self, change: [f64; 2], new: Occasion) -> usize {
        let is_alike = |(old_change, old): &&([f64; 2], Occasion)| {
            *old_change == change && old.scene == new.scene
        };
        let alike = Vec::from_iter(self.occasions.iter().filter(is_alike).map(|it| it.1));
        let is_apart = |old: &Occasion| {
            old.region != new.region || old.way.from.cells_to(&new.way.from) > LOOSE_CELLS
        };
        let is_new = alike.iter().all(is_apart);
        self.occasions.extend(is_new.then_some((change, new)));
        alike.len() + usize::from(is_new)
    }

    /// A field `is_wanted` if the condition or the direction reads it.
    pub fn best_role(&self, attempts: u32, is_wanted: bool) -> Role {
        let ([falls, rises], [moved_falls, moved_rises]) = (self.plain, self.moved);
        let (plain, moved) = (falls + rises, moved_falls + moved_rises);
        let since = attempts - self.first_attempt.unwrap_or(attempts);
        let is_busy = |changes| changes >= BUSY_CHANGES && changes * BUSY_ATTEMPTS > since;
        let is_one_way = (falls + moved_falls).min(rises + moved_rises) == 0;
        let is_loose = self.is_loose[usize::from(rises + moved_rises > 0)];
        let count = self.values.len();
        // No route is kept for having one more death, so such a count stays low.
        let deaths = if count <= FEW_VALUES { Role::Deaths } else { Role::Ignored };
        if self.tests == 0 || self.same > 2 * self.different {
            Role::Ignored
        } else if self.runs * BUSY_ATTEMPTS > plain + moved {
            Role::Mode
        } else if is_wanted && is_one_way && !is_busy(plain) {
            Role::Scene
        } else if self.repeats >= REPEATS && is_one_way {
            // A count of presses also rises as the player is put back, but mostly at other times.
            let jumps = moved + self.at_doors;
            if jumps > 0 && 2 * jumps >= plain.saturating_sub(self.at_doors) {
                deaths
            } else {
                Role::Mode
            }
        } else if is_one_way && is_loose && 2 * self.at_doors > plain {
            // A death that leads to another room looks like a door.
            deaths
        } else if moved == 0 || 2 * moved_falls < falls || 2 * moved_rises < rises {
            let is_timer = !is_one_way && self.values.len() > MILESTONE_VALUES;
            // Many attempts pass a gate that lies just ahead, but in one place and one way.
            let is_gate = !self.occasions.is_empty()
                && !self.is_reversible
                && self.values.len() <= plain as usize;
            // A menu's cursor is no less busy for the attempts that come after the menu.
            let is_menu =
                self.role == Role::Mode && self.occasions.is_empty() && plain >= BUSY_CHANGES;
            let is_screen = self.is_text && self.is_reversible && plain >= BUSY_CHANGES;
            let is_furniture = !is_one_way && 3 * self.at_doors > plain;
            if is_busy(plain) && !is_gate
                || is_menu
                || is_screen
                || is_furniture
                || is_timer
                || is_loose
            {
                Role::Mode
            } else {
                Role::Milestone
            }
        } else if !is_one_way {
            let is_random = count > FEW_VALUES && 2 * count > moved as usize || count == MAX_VALUES;
            if is_random {
                Role::Ignored
            } else if 2 * plain > moved + 2 {
                Role::Mode
            } else {
                Role::Region
            }
        } else if is_loose || is_busy(moved) {
            deaths
        } else if moved_rises > 0 {
            Role::Scene
        } else {
            Role::Milestone
        }
    }
}
