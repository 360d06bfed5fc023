//! The choices of a generated program. The interpreter throws the same dice.

pub struct Dice {
    state: u64,
    /// The throws that are left. Running out ends every loop.
    pub fuel: u32,
}

pub const CALLS: u32 = 12;
pub const FUEL: u32 = 80;

impl Dice {
    pub const START: Self = Self { state: 1, fuel: 0 };

    /// A number below `sides`, or `None` for a panic.
    pub fn throw(&mut self, sides: u64) -> Option<u64> {
        self.fuel = self.fuel.checked_sub(1)?;
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 58 != 0).then_some((self.state >> 32) % sides)
    }
}

/// Whether a partial listener wants a probe. It tells apart the probes that share a slot.
pub fn is_in_part(part: usize, line: u32, name: &str) -> bool {
    (line as usize + name.len()) % 3 == part
}
