//! What was skipped or guessed while a lap file was read.

#[derive(Default)]
pub struct Warnings {
    pub all: Vec<String>,
    /// The first guess about a column or unit, unless other columns have confirmed it.
    pub unchecked_guess: Option<String>,
}

impl Warnings {
    pub fn push(&mut self, warning: String) {
        self.all.push(warning);
    }

    pub fn push_guess(&mut self, warning: String) {
        self.unchecked_guess.get_or_insert_with(|| warning.clone());
        self.all.push(warning);
    }

    /// Call this when time, speed and distance agree, which a wrong guess would not allow.
    pub fn confirm_guesses(&mut self) {
        self.unchecked_guess = None;
    }
}
