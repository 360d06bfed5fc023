//! Durations in fixed memory, each to within 1/32 of its value.

/// Each doubling is cut into `1 << PRECISION` buckets.
const PRECISION: u32 = 4;
/// Durations from 2⁴⁸ ns, which is 78 hours, share the last bucket.
const RANGE: u32 = 48;
const BUCKETS: usize = ((RANGE - PRECISION + 1) << PRECISION) as usize;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Histogram {
    shortest: u64,
    longest: u64,
    #[cfg_attr(feature = "serde", serde(with = "sparse"))]
    buckets: [u64; BUCKETS],
}

impl Default for Histogram {
    fn default() -> Self {
        Self { shortest: u64::MAX, longest: 0, buckets: [0; BUCKETS] }
    }
}

impl Histogram {
    #[inline]
    pub(super) fn record(&mut self, nanos: u64) {
        self.shortest = self.shortest.min(nanos);
        self.longest = self.longest.max(nanos);
        let shift = (nanos | 1 << PRECISION).ilog2() - PRECISION;
        let bucket = ((shift as usize) << PRECISION) + (nanos >> shift) as usize;
        self.buckets[bucket.min(BUCKETS - 1)] += 1;
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
        self.buckets.iter_mut().zip(&other.buckets).for_each(|(own, other)| *own += other);
    }

    /// By nearest rank. The first and the last rank are exact.
    pub(super) fn percentile(&self, percent: f64) -> Option<u64> {
        let count: u64 = self.buckets.iter().sum();
        let rank = (percent * count as f64 / 100.0).ceil() as u64;
        match rank {
            _ if count == 0 => return None,
            0 | 1 => return Some(self.shortest),
            _ if rank >= count => return Some(self.longest),
            _ => {}
        }
        let mut seen = 0;
        let bucket = self.buckets.iter().position(|count| {
            seen += count;
            seen >= rank
        })?;
        let shift = (bucket >> PRECISION).saturating_sub(1);
        let lowest = ((bucket - (shift << PRECISION)) as u64) << shift;
        Some((lowest + (1 << shift) / 2).max(self.shortest).min(self.longest))
    }
}

/// Only the buckets that are not empty are stored, each with its index.
#[cfg(feature = "serde")]
mod sparse {
    use super::BUCKETS;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(buckets: &[u64], output: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(buckets.iter().enumerate().filter(|it| *it.1 > 0)).serialize(output)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<[u64; BUCKETS], D::Error> {
        let mut buckets = [0; BUCKETS];
        for (at, count) in Vec::<(usize, u64)>::deserialize(input)? {
            *buckets.get_mut(at).ok_or_else(|| Error::custom("a duration is out of range"))? =
                count;
        }
        Ok(buckets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: impl IntoIterator<Item = u64>) -> Histogram {
        let mut histogram = Histogram::default();
        values.into_iter().for_each(|value| histogram.record(value));
        histogram
    }

    #[test]
    fn a_median_is_within_a_thirty_second_of_the_truth() {
        for value in (0..5000).chain((12..47).flat_map(|bits| [(1 << bits) - 1, 1 << bits])) {
            let median = of([0, value, u64::MAX]).percentile(50.0).unwrap();
            assert!(median.abs_diff(value) <= value / 32, "{value} read as {median}");
        }
    }

    #[test]
    fn percentiles_of_merged_histograms_go_by_nearest_rank() {
        let mut histogram = of(1..=10);
        histogram.add(&of((11..20).chain([1_000_003])));
        let found = [0.0, 50.0, 51.0, 95.0, 100.0].map(|percent| histogram.percentile(percent));
        assert_eq!(found, [1, 10, 11, 19, 1_000_003].map(Some));
        assert_eq!(of([]).percentile(50.0), None);
    }
}
