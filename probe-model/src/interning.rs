//! Names that come from outside the program, such as from a file.

use crate::Name;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Deserializer};
use std::sync::{Mutex, PoisonError};

/// The one lasting copy of `text`. Memory grows with the distinct names, however often each is read.
pub fn intern(text: &str) -> Name {
    static NAMES: Mutex<BTreeSet<Name>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(text).copied().unwrap_or_else(|| {
        let name = String::from(text).leak();
        names.insert(name);
        name
    })
}

/// For `#[serde(deserialize_with)]` on a [`Name`], or an `Option` or a `Vec` of them.
///
/// # Errors
///
/// If the input has no such value.
pub fn deserialize_interned<'de, D: Deserializer<'de>, T: Names>(input: D) -> Result<T, D::Error> {
    T::Owned::deserialize(input).map(T::from_owned)
}

pub trait Names {
    type Owned: serde::de::DeserializeOwned;
    fn from_owned(owned: Self::Owned) -> Self;
}

impl Names for Name {
    type Owned = String;
    fn from_owned(owned: String) -> Self {
        intern(&owned)
    }
}

impl Names for Option<Name> {
    type Owned = Option<String>;
    fn from_owned(owned: Self::Owned) -> Self {
        owned.as_deref().map(intern)
    }
}

impl Names for Vec<Name> {
    type Owned = Vec<String>;
    fn from_owned(owned: Self::Owned) -> Self {
        owned.iter().map(|text| intern(text)).collect()
    }
}
