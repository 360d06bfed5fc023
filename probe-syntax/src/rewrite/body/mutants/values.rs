//! Plain values of a type, as far as its name tells. The compiler refuses the wrong guesses.

use syn::{GenericArgument, Path, PathArguments, Type, TypeParamBound};

/// A tuple or a map would otherwise have the product of its parts' values.
const MAX_VALUES: usize = 6;

const DEFAULT: &str = "Default::default()";

/// Each as source text, which names the type as the signature does, because that is in scope.
pub fn of(ty: &Type) -> Vec<String> {
    let mut values = match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
            of(elem)
        }
        Type::Never(_) | Type::ImplTrait(_) | Type::TraitObject(_) | Type::FnPtr(_) => Vec::new(),
        Type::Array(array) => each(&array.elem, |it| format!("core::array::from_fn(|_| {it})")),
        Type::Ptr(_) => vec!["0 as _".into()],
        Type::Reference(it) => references(&it.elem, it.mutability.is_some()),
        Type::Tuple(tuple) => tuples(tuple.elems.iter()),
        Type::Path(named) if named.qself.is_none() => of_named(&named.path),
        _ => vec![DEFAULT.into()],
    };
    values.truncate(MAX_VALUES);
    values
}

/// Calls that make an iterator of this `item`.
pub fn iterators(item: &Type) -> Vec<String> {
    [vec!["core::iter::empty()".into()], each(item, |it| format!("core::iter::once({it})"))]
        .concat()
}

fn of_named(path: &Path) -> Vec<String> {
    let names = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
    let root = if path.leading_colon.is_some() { "::" } else { "" };
    let (own, name) = (root.to_owned() + &names.join("::"), names.last().map_or("", |it| it));
    let types = Vec::from_iter(arguments(path).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }));
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.replace('@', &own)));
    let with_empty = |items: Vec<String>| {
        let filled = items.into_iter().map(|item| format!("{own}::from([{item}])"));
        texts(&["@::new()"]).into_iter().chain(filled).collect()
    };
    match (name, &types[..]) {
        ("bool", []) => texts(&["true", "false"]),
        ("u8" | "u16" | "u32" | "u64" | "u128" | "usize", []) => texts(&["0", "1"]),
        ("i8" | "i16" | "i32" | "i64" | "i128" | "isize", []) => texts(&["0", "1", "-1"]),
        ("f32" | "f64", []) => texts(&["0.0", "1.0", "-1.0"]),
        ("char", []) => texts(&["'\\0'", "'x'"]),
        ("String", []) => texts(&["@::new()", "@::from(\"mutant\")"]),
        ("Ordering", []) => texts(&["@::Less", "@::Equal", "@::Greater"]),
        _ if name.starts_with("NonZero") => texts(&["@::new(1).unwrap()", "@::MAX"]),
        ("Option", [inner]) => [texts(&["None"]), each(inner, |it| format!("Some({it})"))].concat(),
        // An alias may lack the arguments, as `fmt::Result` does.
        (_, []) if name.ends_with("Result") => vec![format!("Ok({DEFAULT})")],
        (_, [inner, ..]) if name.ends_with("Result") => each(inner, |it| format!("Ok({it})")),
        ("Poll", [inner]) => each(inner, |it| format!("{own}::Ready({it})")),
        ("Cow", [inner]) => {
            wrapped(references(inner, false), |it| format!("{own}::Borrowed({it})"))
        }
        ("Box" | "Rc" | "Arc", [Type::Slice(slice)]) => {
            wrapped(arrays(&slice.elem), |it| format!("{own}::from({it})"))
        }
        ("Box" | "Rc" | "Arc", [inner]) if is_str(inner) => {
            wrapped(references(inner, false), |it| format!("{own}::from({it})"))
        }
        ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "RwLock", [inner]) => {
            each(inner, |it| format!("{own}::new({it})"))
        }
        ("Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeSet" | "HashSet", [item]) => {
            with_empty(of(item))
        }
        ("BTreeMap" | "HashMap", [key, value]) => with_empty(tuples([*key, *value].into_iter())),
        _ => vec![DEFAULT.into()],
    }
}

fn references(target: &Type, is_mutable: bool) -> Vec<String> {
    // The compiler keeps a constant for ever. Anything else must be leaked.
    let refer = |value: String| match value.contains('(') || is_mutable && value != "[]" {
        true if matches!(target, Type::Slice(_)) => format!("Vec::from({value}).leak()"),
        true => format!("Box::leak(Box::new({value}))"),
        false => format!("&{}{value}", if is_mutable { "mut " } else { "" }),
    };
    match target {
        Type::Slice(slice) => wrapped(arrays(&slice.elem), refer),
        _ if is_str(target) => ["\"\"", "\"mutant\""].map(String::from).into(),
        _ => wrapped(of(target), refer),
    }
}

fn arrays(item: &Type) -> Vec<String> {
    [vec!["[]".into()], each(item, |it| format!("[{it}]"))].concat()
}

fn tuples<'a>(types: impl ExactSizeIterator<Item = &'a Type>) -> Vec<String> {
    let (comma, mut rows) = (if types.len() == 1 { "," } else { "" }, vec![Vec::new()]);
    for values in types.map(of) {
        let longer =
            rows.iter().flat_map(|row| values.iter().map(|it| [row, &[it.clone()][..]].concat()));
        rows = longer.take(MAX_VALUES).collect();
    }
    rows.iter().map(|row| format!("({}{comma})", row.join(", "))).collect()
}

fn each(ty: &Type, wrap: impl Fn(String) -> String) -> Vec<String> {
    wrapped(of(ty), wrap)
}

fn wrapped(values: Vec<String>, wrap: impl Fn(String) -> String) -> Vec<String> {
    values.into_iter().map(wrap).collect()
}

fn is_str(ty: &Type) -> bool {
    matches!(ty, Type::Path(it) if it.path.is_ident("str"))
}

/// The type that `ty`, or one of its arguments, gives the associated type `name`.
pub fn associated<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let in_path = |path: &'a Path| {
        arguments(path).find_map(|argument| match argument {
            GenericArgument::AssocType(it) => Some(&it.ty).filter(|_| it.ident == name),
            GenericArgument::Type(inner) => associated(inner, name),
            _ => None,
        })
    };
    match ty {
        Type::Path(it) => in_path(&it.path),
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
            bounds.iter().find_map(|bound| match bound {
                TypeParamBound::Trait(it) => in_path(&it.path),
                _ => None,
            })
        }
        _ => None,
    }
}

fn arguments(path: &Path) -> impl Iterator<Item = &GenericArgument> {
    let list = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter().flatten()
}
