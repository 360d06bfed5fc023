//! Lets a function that returns `impl Iterator` return a mutant's items, with the one type that it has.

use crate::counting::UnitRef;
use std::iter::FusedIterator;

pub enum Replaced<I: Iterator> {
    Original(I),
    /// It holds no item, so it has the auto traits of the original.
    Mutant(Option<fn() -> I::Item>),
}

impl UnitRef {
    pub fn original_items<I: Iterator>(self, items: I) -> Replaced<I> {
        Replaced::Original(items)
    }

    pub fn no_items<I: Iterator>(self) -> Replaced<I> {
        Replaced::Mutant(None)
    }

    pub fn one_item<I: Iterator>(self, item: fn() -> I::Item) -> Replaced<I> {
        Replaced::Mutant(Some(item))
    }
}

impl<I: Iterator> Iterator for Replaced<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        match self {
            Self::Original(items) => items.next(),
            Self::Mutant(item) => item.take().map(|make| make()),
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        match self {
            Self::Original(items) => items.nth(skipped),
            Self::Mutant(_) => self.next().filter(|_| skipped == 0),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Original(items) => items.size_hint(),
            Self::Mutant(item) => item.iter().size_hint(),
        }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Replaced<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        match self {
            Self::Original(items) => items.next_back(),
            Self::Mutant(_) => self.next(),
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Replaced<I> {}

impl<I: FusedIterator> FusedIterator for Replaced<I> {}

impl<I: Iterator + Clone> Clone for Replaced<I> {
    fn clone(&self) -> Self {
        match self {
            Self::Original(items) => Self::Original(items.clone()),
            Self::Mutant(item) => Self::Mutant(*item),
        }
    }
}
