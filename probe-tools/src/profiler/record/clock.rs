//! The CPU's counter where it is reliable, else `Instant`.
//!
//! quanta is no faster, adds four crates to every build, and uses a counter that Linux has rejected.

use probe_core::Tape;
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

/// Leaves room for a tick of up to 4 ns. A slower counter is not used.
const FRACTION_BITS: u32 = 62;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    origin: Instant,
    uses_counter: bool,
    first_tick: u64,
    /// In fixed point.
    nanos_per_tick: u64,
}

impl Clock {
    /// The process's one clock. The first call takes two milliseconds to learn the counter's rate.
    pub(super) fn get() -> Self {
        static CLOCK: OnceLock<Clock> = OnceLock::new();
        *CLOCK.get_or_init(|| Self::with_counter().unwrap_or_else(Self::portable))
    }

    fn portable() -> Self {
        let nanos_per_tick = 1 << FRACTION_BITS;
        Self { origin: Instant::now(), uses_counter: false, first_tick: 0, nanos_per_tick }
    }

    fn with_counter() -> Option<Self> {
        let (origin, first_tick) = counter::is_reliable().then(read_both)??;
        std::thread::sleep(Duration::from_millis(2));
        let (end, last_tick) = read_both()?;
        let nanos = (end - origin).as_nanos() << FRACTION_BITS;
        let rate = nanos.checked_div(last_tick.checked_sub(first_tick)?.into())?;
        Some(Self { origin, uses_counter: true, first_tick, nanos_per_tick: rate.try_into().ok()? })
    }

    #[inline]
    fn ticks(&self) -> u64 {
        if self.uses_counter { counter::read() } else { self.elapsed() }
    }

    #[inline(never)]
    fn elapsed(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64
    }

    /// A function that reads the ticks.
    pub(super) fn reader(&self) -> fn() -> u64 {
        if self.uses_counter { counter::read } else { || Self::get().elapsed() }
    }

    #[inline]
    pub(super) fn to_nanos(self, ticks: u64) -> u64 {
        // Shifted first, so that the result is the product's upper word.
        let ticks = ticks.saturating_sub(self.first_tick) << (u64::BITS - FRACTION_BITS);
        ((u128::from(ticks) * u128::from(self.nanos_per_tick)) >> u64::BITS) as u64
    }

    #[inline]
    pub(super) fn now(&self) -> u64 {
        self.to_nanos(self.ticks())
    }
}

/// When the clock read 0, by the system's clock, which all processes share.
pub(crate) fn origin() -> SystemTime {
    SystemTime::now() - Clock::get().origin.elapsed()
}

/// What the two marks of one zone take.
pub(crate) fn zone_cost() -> Duration {
    static COST: OnceLock<Duration> = OnceLock::new();
    *COST.get_or_init(|| 2 * Tape::cost_of_a_mark(Clock::get().reader()))
}

/// Both clocks at one moment: the tightest of several tries, since any may be interrupted.
fn read_both() -> Option<(Instant, u64)> {
    let tries = (0..16).map(|_| (counter::read(), Instant::now(), counter::read()));
    let (before, instant, after) =
        tries.min_by_key(|(before, _, end)| end.wrapping_sub(*before))?;
    Some((instant, before.midpoint(after)))
}

#[cfg(all(target_arch = "x86_64", not(any(probe_portable, miri))))]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    pub(super) fn is_reliable() -> bool {
        const POWER_LEAF: u32 = 0x8000_0007;
        // Linux has compared the cores' counters, and stops offering them if they disagree.
        let sources = "/sys/devices/system/clocksource/clocksource0/available_clocksource";
        let is_trusted = std::fs::read_to_string(sources)
            .map_or(true, |sources| sources.split_whitespace().any(|source| source == "tsc"));
        #[allow(unused_unsafe, reason = "older compilers need it")]
        // SAFETY: every x86-64 processor has `cpuid`.
        let is_invariant = unsafe {
            __cpuid(0x8000_0000).eax >= POWER_LEAF && __cpuid(POWER_LEAF).edx & (1 << 8) != 0
        };
        is_trusted && is_invariant
    }

    #[inline]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 processor has `rdtsc`.
        unsafe { _rdtsc() }
    }
}

#[cfg(not(all(target_arch = "x86_64", not(any(probe_portable, miri)))))]
mod counter {
    pub(super) fn is_reliable() -> bool {
        false
    }

    pub(super) fn read() -> u64 {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_of_ticks_converts_without_overflow() {
        let clock = Clock { first_tick: 1000, nanos_per_tick: 1 << 60, ..Clock::portable() };
        let year = 365 * 86_400 * 1_000_000_000;
        assert_eq!(clock.to_nanos(1000 + 4 * year), year);
        assert_eq!(clock.to_nanos(999), 0);
    }
}
