//! serde for the types of probe-core, which has no dependencies to derive it with.
//!
//! ```
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Finding {
//!     #[serde(with = "probe_tools::stored")]
//!     places: Vec<probe_tools::SourceSection>,
//! }
//! ```

use probe_core::__private::model::Variant;
use probe_core::{
    EvaluationPath, NodeKind, Outcome, Site, SourceSection, SyntaxTag, Unmeasured, UnmeasuredReason,
};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeSet;
use std::sync::Mutex;

/// What a field may be to have `#[serde(with = "probe_tools::stored")]`.
pub trait Storable: Sized {
    /// What is written in its place.
    type Form: Serialize + DeserializeOwned;

    /// The form of this value.
    fn store(&self) -> Self::Form;

    /// `None` if no value has that form.
    fn restore(form: Self::Form) -> Option<Self>;
}

/// Writes the form of `value`.
///
/// # Errors
///
/// If `output` fails.
pub fn serialize<T: Storable, S: Serializer>(value: &T, output: S) -> Result<S::Ok, S::Error> {
    value.store().serialize(output)
}

/// Reads what [`serialize`] wrote.
///
/// # Errors
///
/// If the input has no such value.
pub fn deserialize<'de, T: Storable, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let unknown = || D::Error::custom(format_args!("invalid {}", std::any::type_name::<T>()));
    T::restore(T::Form::deserialize(input)?).ok_or_else(unknown)
}

/// The one lasting copy of `text`. Memory grows with the distinct names, however often each is read.
pub fn intern(text: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = crate::lock(&NAMES);
    names.get(text).copied().unwrap_or_else(|| {
        let name = String::from(text).leak();
        names.insert(name);
        name
    })
}

/// Implements [`Storable`] from a form and two conversions.
macro_rules! storable {
    ($type:ty as $form:ty, $store:expr, $restore:expr $(, for $inner:ident)?) => {
        impl$(<$inner: Storable>)? Storable for $type {
            type Form = $form;

            fn store(&self) -> $form {
                ($store as fn(&Self) -> $form)(self)
            }

            fn restore(form: $form) -> Option<Self> {
                ($restore as fn($form) -> Option<Self>)(form)
            }
        }
    };
}

storable!(&'static str as String, |it| it.to_string(), |text| Some(intern(&text)));
storable!(Vec<T> as Vec<T::Form>,
    |it| it.iter().map(T::store).collect(),
    |forms| forms.into_iter().map(T::restore).collect(),
    for T);
storable!(Option<T> as Option<T::Form>,
    |it| it.as_ref().map(T::store),
    |form| form.map_or(Some(None), |form| T::restore(form).map(Some)),
    for T);
storable!((T, u64) as (T::Form, u64),
    |(it, count)| (it.store(), *count),
    |(form, count)| Some((T::restore(form)?, count)),
    for T);

storable!(NodeKind as String, |it| format!("{it:?}"), |name| Self::named(&name));
storable!(UnmeasuredReason as String, |it| format!("{it:?}"), |name| Self::named(&name));
storable!(Outcome as String, |it| format!("{it:?}"), |name| match within("Arm(", &name) {
    Some(index) => index.parse().ok().map(Self::Arm),
    None => Self::named(&name),
});
storable!(
    SyntaxTag as String,
    |it| if let Self::Label(label) = it { format!("Label({label})") } else { format!("{it:?}") },
    |name| within("Label(", &name).map(|label| Self::Label(intern(label))).or(Self::named(&name))
);

fn within<'a>(opening: &str, text: &'a str) -> Option<&'a str> {
    text.strip_prefix(opening)?.strip_suffix(')')
}

// The file, the start and the end.
storable!(
    SourceSection as (String, (u32, u32), (u32, u32)),
    |it| (it.file().into(), it.start(), it.end()),
    |(file, start, end)| Some(Self::new(intern(&file), start, end))
);
// The value of each condition that was evaluated, and the result.
storable!(
    EvaluationPath as (Vec<(usize, bool)>, bool),
    |it| (
        (0..PATH_BITS).filter_map(|index| Some((index, it.value(index)?))).collect(),
        it.result()
    ),
    |(values, result)| {
        values.iter().all(|&(index, _)| index < PATH_BITS).then(|| Self::new(values, result))
    }
);
storable!(
    Unmeasured as (Form<SourceSection>, String, String),
    |it| (it.section.store(), it.function.store(), it.reason.store()),
    |(section, function, reason)| {
        Some(Self::new(Storable::restore(section)?, intern(&function), Variant::named(&reason)?))
    }
);

const PATH_BITS: usize = u32::BITS as usize;

type Form<T> = <T as Storable>::Form;

/// The form of a [`Site`].
#[derive(Debug, Serialize, Deserialize)]
pub struct SiteForm {
    kind: String,
    outcome: Option<String>,
    section: Form<SourceSection>,
    pattern: Option<Form<SourceSection>>,
    function: String,
    labels: Vec<String>,
    event_name: Option<String>,
    hides_suspensions: bool,
    #[serde(default)]
    is_const: bool,
    #[serde(default)]
    is_dormant: bool,
}

impl Storable for Site {
    type Form = SiteForm;

    fn store(&self) -> SiteForm {
        let label = |tag| if let SyntaxTag::Label(label) = tag { Some(label.into()) } else { None };
        SiteForm {
            kind: self.kind().store(),
            outcome: self.outcome().store(),
            section: self.section().store(),
            pattern: self.pattern().store(),
            function: self.function().store(),
            labels: self.tags().filter_map(label).collect(),
            event_name: self.event_name().store(),
            hides_suspensions: self.hides_suspensions(),
            is_const: self.is_const(),
            is_dormant: self.is_dormant(),
        }
    }

    fn restore(form: SiteForm) -> Option<Self> {
        let function = intern(&form.function);
        let site = match Storable::restore(form.outcome)? {
            Some(outcome) => Self::for_outcome(outcome, function),
            None => Self::new(Variant::named(&form.kind)?, function),
        };
        let pattern: Option<SourceSection> = Storable::restore(form.pattern)?;
        let site = pattern.into_iter().fold(site, Self::with_pattern);
        let site = form.labels.iter().map(|label| intern(label)).fold(site, Self::with_label);
        let site = site.with_section(Storable::restore(form.section)?);
        let site = site.with_event_name(Storable::restore(form.event_name)?);
        Some(
            site.with_hidden_suspensions(form.hides_suspensions)
                .with_const(form.is_const)
                .with_dormant(form.is_dormant),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_keeps_every_part() {
        let section = SourceSection::new("é.rs", (1, 2), (3, 4));
        let arm = Site::for_outcome(Outcome::Arm(7), "f").with_pattern(section);
        let event = Site::new(NodeKind::Event, "g").with_event_name(Some("a:b"));
        let sites = vec![
            arm.with_section(section).with_label("x)").with_label("y"),
            event.with_hidden_suspensions(true).with_const(true),
        ];
        assert_eq!(Vec::restore(sites.store()), Some(sites));
        let tags = vec![SyntaxTag::Loop, SyntaxTag::Label("Loop"), SyntaxTag::Label("(a)")];
        assert_eq!(Vec::restore(tags.store()), Some(tags));
    }

    #[test]
    fn a_form_that_no_value_has_is_refused() {
        assert_eq!(Outcome::restore("Arm(x)".into()), None);
        assert_eq!(NodeKind::restore("Novel".into()), None);
        assert_eq!(EvaluationPath::restore((vec![(32, true)], true)), None);
    }
}
