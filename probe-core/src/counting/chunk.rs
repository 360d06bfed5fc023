//! How one unit's counters lie in memory: a header, the unit's address, and a word for each slot.

/// The bit of a counter that is no part of its count. It is set while a listener may want the slot.
pub const ARMED_BIT: u64 = 1 << 63;
/// The words of a chunk before its counters.
pub(super) const PREFIX: usize = 2;

pub(super) fn header(first_slot: u32, slots: u32) -> u64 {
    u64::from(slots) << 32 | u64::from(first_slot)
}

/// The first slot and the counters of each chunk in `words`. A header of 0 ends them.
pub fn chunks<T>(words: &[T], read: fn(&T) -> u64) -> impl Iterator<Item = (usize, &[T])> {
    with_prefixes(words, read).map(move |it| (read(&it[0]) as u32 as usize, &it[PREFIX..]))
}

pub(super) fn with_prefixes<T>(mut words: &[T], read: fn(&T) -> u64) -> impl Iterator<Item = &[T]> {
    core::iter::from_fn(move || {
        let header = Some(read(words.first()?)).filter(|&header| header != 0)?;
        let chunk;
        (chunk, words) = words.split_at_checked(PREFIX + (header >> 32) as usize)?;
        Some(chunk)
    })
}
