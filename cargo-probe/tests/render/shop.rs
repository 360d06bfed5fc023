// The tests know the line numbers and counts of this file.
use probe_core::probe;

#[probe]
pub fn shipping(weight: &str, member: bool) -> Result<u32, std::num::ParseIntError> {
    let weight: u32 = weight.parse()?;
    if member || weight == 0 {
        return Ok(0);
    }
    match weight {
        1..=9 => Ok(5),
        _ => Ok(weight),
    }
}

#[probe]
pub fn refund(total: u32) -> u32 {
    // Nothing calls this.
    if total > 100 { total - 5 } else { total }
}

#[probe]
pub const fn limit() -> u32 {
    30
}
