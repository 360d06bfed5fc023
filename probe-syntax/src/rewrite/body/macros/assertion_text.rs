//! The text by which a failed `assert!` quotes its condition.
//!
//! The compiler prints that from its syntax tree, so it differs from `stringify!`, and no macro can
//! ask for it. This gives the same text where that is certain: for common syntax, on one line.

use crate::spans;
use quote::ToTokens;
use syn::{
    AngleBracketedGenericArguments, Block, Expr, GenericArgument, Ident, Macro, MacroDelimiter,
    Member, Pat, Path, PathArguments, ReturnType, Stmt, Type,
};

/// The compiler breaks a longer text into lines.
const MARGIN: usize = 78;

pub fn of(condition: &Expr) -> Option<String> {
    expr(condition).filter(|text| text.len() <= MARGIN && !text.contains('\n'))
}

fn expr(it: &Expr) -> Option<String> {
    if crate::attributes::of_expr(&mut it.clone()).is_some_and(|all| !all.is_empty()) {
        return None;
    }
    Some(match it {
        Expr::Array(it) => format!("[{}]", list(&it.elems, expr)?),
        Expr::Assign(it) => format!("{} = {}", operand(&it.left)?, operand(&it.right)?),
        Expr::Async(it) => format!("async {}{}", word(&it.capture), block(&it.block)?),
        Expr::Await(it) => format!("{}.await", operand(&it.base)?),
        Expr::Binary(it) => {
            format!("{} {} {}", operand(&it.left)?, symbol(&it.op), operand(&it.right)?)
        }
        Expr::Block(it) if it.label.is_none() => block(&it.block)?,
        Expr::Call(it) => format!("{}({})", operand(&it.func)?, list(&it.args, expr)?),
        Expr::Cast(it) => format!("{} as {}", operand(&it.expr)?, ty(&it.ty)?),
        Expr::Closure(it) if it.lifetimes.is_none() && it.constness.is_none() => {
            let output = match &it.output {
                ReturnType::Default => String::new(),
                ReturnType::Type(_, output) => format!(" -> {}", ty(output)?),
            };
            let (inputs, body) = (list(&it.inputs, pat)?, expr(&it.body)?);
            format!("{}{}|{inputs}|{output} {body}", word(&it.asyncness), word(&it.capture))
        }
        Expr::Field(it) => format!("{}.{}", operand(&it.base)?, member(&it.member)?),
        Expr::Group(it) => expr(&it.expr)?,
        Expr::If(it) => {
            let otherwise = optional(" else ", it.else_branch.as_ref(), |(_, it)| expr(it))?;
            format!("if {} {}{otherwise}", operand(&it.cond)?, block(&it.then_branch)?)
        }
        Expr::Index(it) => format!("{}[{}]", operand(&it.expr)?, expr(&it.index)?),
        Expr::Let(it) => format!("let {} = {}", pat(&it.pat)?, operand(&it.expr)?),
        Expr::Lit(it) => literal(&it.lit)?,
        Expr::Macro(it) => macro_call(&it.mac)?,
        Expr::Match(it) if !it.arms.is_empty() => {
            let arms: Option<String> = it.arms.iter().map(arm).collect();
            format!("match {} {{ {}}}", operand(&it.expr)?, arms?)
        }
        Expr::MethodCall(it) => {
            let (receiver, method) = (operand(&it.receiver)?, name(&it.method)?);
            let types = optional("", it.turbofish.as_ref(), generics)?;
            format!("{receiver}.{method}{types}({})", list(&it.args, expr)?)
        }
        Expr::Paren(it) => format!("({})", expr(&it.expr)?),
        Expr::Path(it) if it.qself.is_none() => path(&it.path)?,
        Expr::Range(it) => range(it)?,
        Expr::Reference(it) => format!("&{}{}", word(&it.mutability), operand(&it.expr)?),
        Expr::Repeat(it) => format!("[{}; {}]", expr(&it.expr)?, expr(&it.len)?),
        Expr::Struct(it) if it.qself.is_none() && it.dot2_token.is_none() => {
            let field = |it: &syn::FieldValue| {
                let value = optional(": ", it.colon_token.map(|_| &it.expr), expr)?;
                it.attrs.is_empty().then_some(member(&it.member)? + &value)
            };
            format!("{} {}", path(&it.path)?, braced(&list(&it.fields, field)?))
        }
        Expr::Try(it) => format!("{}?", operand(&it.expr)?),
        Expr::Tuple(it) => tuple(&it.elems, expr)?,
        Expr::Unary(it) => symbol(&it.op) + &operand(&it.expr)?,
        Expr::Unsafe(it) => format!("unsafe {}", block(&it.block)?),
        _ => return None,
    })
}

/// An expression in a place where the compiler may put a macro's fragment in parentheses.
fn operand(it: &Expr) -> Option<String> {
    use Expr::{Array, Call, Field, Group, Index, Lit, Macro, MethodCall, Paren, Path, Try, Tuple};
    let Group(fragment) = it else { return expr(it) };
    match &*fragment.expr {
        inner @ (Array(_) | Call(_) | Group(_) | Index(_) | Lit(_) | Macro(_) | MethodCall(_)
        | Field(_) | Paren(_) | Path(_) | Try(_) | Tuple(_)) => operand(inner),
        _ => None,
    }
}

fn range(it: &syn::ExprRange) -> Option<String> {
    let [start, end] = [&it.start, &it.end].map(|end| optional("", end.as_deref(), operand));
    Some(start? + &symbol(&it.limits) + &end?)
}

fn block(it: &Block) -> Option<String> {
    let statements: Option<Vec<String>> = it.stmts.iter().map(statement).collect();
    Some(braced(&statements?.join(" ")))
}

fn statement(it: &Stmt) -> Option<String> {
    match it {
        Stmt::Expr(it, semicolon) => Some(operand(it)? + &symbol(semicolon)),
        Stmt::Local(syn::Local { attrs, pat: pattern, init: Some(init), .. })
            if attrs.is_empty() && init.diverge.is_none() =>
        {
            Some(format!("let {} = {};", pat(pattern)?, expr(&init.expr)?))
        }
        _ => None,
    }
}

fn arm(it: &syn::Arm) -> Option<String> {
    let end = match *it.body {
        Expr::Block(_) => " ",
        Expr::Unsafe(_) | Expr::Group(_) => return None,
        _ => ", ",
    };
    it.attrs.is_empty().then_some(format!("{} => {}{end}", pat(&it.pat)?, expr(&it.body)?))
}

fn macro_call(it: &Macro) -> Option<String> {
    // The compiler itself prints these tokens, but spells `$crate` out only in the real message.
    let (path, arguments) = (path(&it.path)?, spans::print(&it.tokens));
    match it.delimiter {
        _ if arguments.contains("$crate") => None,
        MacroDelimiter::Paren(_) => Some(format!("{path}!({arguments})")),
        MacroDelimiter::Bracket(_) => Some(format!("{path}![{arguments}]")),
        MacroDelimiter::Brace(_) => None,
    }
}

fn pat(it: &Pat) -> Option<String> {
    Some(match it {
        Pat::Guard(it) => format!("{} if {}", pat(&it.pat)?, expr(&it.guard)?),
        Pat::Ident(it) if it.attrs.is_empty() => {
            let inner = optional(" @ ", it.subpat.as_ref(), |(_, it)| inner_pat(it))?;
            word(&it.by_ref) + &word(&it.mutability) + &name(&it.ident)? + &inner
        }
        Pat::Lit(it) => literal(&it.lit)?,
        Pat::Or(it) => it.cases.iter().map(pat).collect::<Option<Vec<_>>>()?.join(" | "),
        Pat::Paren(it) => format!("({})", pat(&it.pat)?),
        Pat::Path(it) if it.qself.is_none() => path(&it.path)?,
        Pat::Range(it) if !matches!(it.limits, syn::RangeLimits::HalfOpen(_)) => range(it)?,
        Pat::Reference(it) => format!("&{}{}", word(&it.mutability), inner_pat(&it.pat)?),
        Pat::Rest(_) => "..".to_owned(),
        Pat::Slice(it) => format!("[{}]", list(&it.elems, pat)?),
        Pat::Struct(it) if it.qself.is_none() => {
            let field = |it: &syn::FieldPat| match it.colon_token {
                _ if !it.attrs.is_empty() => None,
                Some(_) => Some(format!("{}: {}", member(&it.member)?, pat(&it.pat)?)),
                None => pat(&it.pat),
            };
            let rest = it.rest.as_ref().map(|_| Some("..".to_owned()));
            let fields: Option<Vec<_>> = it.fields.iter().map(field).chain(rest).collect();
            format!("{} {}", path(&it.path)?, braced(&fields?.join(", ")))
        }
        Pat::Tuple(it) => tuple(&it.elems, pat)?,
        Pat::TupleStruct(it) if it.qself.is_none() => {
            format!("{}({})", path(&it.path)?, list(&it.elems, pat)?)
        }
        Pat::Type(it) => format!("{}: {}", pat(&it.pat)?, ty(&it.ty)?),
        Pat::Wild(_) => "_".to_owned(),
        _ => return None,
    })
}

/// A pattern after `&` or `@`, where only a fragment can put an or-pattern.
fn inner_pat(it: &Pat) -> Option<String> {
    pat(it).filter(|_| !matches!(it, Pat::Or(_)))
}

fn ty(it: &Type) -> Option<String> {
    Some(match it {
        Type::Array(it) => format!("[{}; {}]", ty(&it.elem)?, expr(&it.len)?),
        Type::Group(it) => ty(&it.elem)?,
        Type::Infer(_) => "_".to_owned(),
        Type::Path(it) if it.qself.is_none() => path(&it.path)?,
        Type::Reference(it) => {
            format!("&{}{}{}", word(&it.lifetime), word(&it.mutability), ty(&it.elem)?)
        }
        Type::Slice(it) => format!("[{}]", ty(&it.elem)?),
        Type::Tuple(it) => tuple(&it.elems, ty)?,
        _ => return None,
    })
}

fn path(it: &Path) -> Option<String> {
    let segment = |it: &syn::PathSegment| match &it.arguments {
        PathArguments::None => name(&it.ident),
        PathArguments::AngleBracketed(types) => Some(name(&it.ident)? + &generics(types)?),
        PathArguments::Parenthesized(_) => None,
    };
    let segments: Option<Vec<String>> = it.segments.iter().map(segment).collect();
    Some(symbol(&it.leading_colon) + &segments?.join("::"))
}

fn generics(it: &AngleBracketedGenericArguments) -> Option<String> {
    let argument = |it: &GenericArgument| match it {
        GenericArgument::Type(it) => ty(it),
        GenericArgument::Const(it) => expr(it),
        _ => None,
    };
    // A turbofish that is not needed, in a type, is not printed.
    let has_turbofish = |it: &GenericArgument| spans::print(&it.to_token_stream()).contains("::<");
    let arguments = list(&it.args, argument).filter(|_| !it.args.iter().any(has_turbofish))?;
    Some(format!("{}<{arguments}>", symbol(&it.colon2_token)))
}

fn member(it: &Member) -> Option<String> {
    match it {
        Member::Named(it) => name(it),
        Member::Unnamed(it) => Some(it.index.to_string()),
    }
}

/// The compiler spells `$crate` and raw names in ways of its own.
fn name(it: &Ident) -> Option<String> {
    Some(it.to_string()).filter(|text| !text.contains(['$', '#']))
}

/// A number such as `1.` can get a space or parentheses.
fn literal(it: &syn::Lit) -> Option<String> {
    let text: String = it.to_token_stream().into_iter().map(|token| token.to_string()).collect();
    (!text.ends_with('.')).then_some(text)
}

fn symbol(it: &impl ToTokens) -> String {
    it.to_token_stream().into_iter().map(|token| token.to_string()).collect()
}

/// A keyword that may be absent, with the space after it.
fn word(it: &Option<impl ToTokens>) -> String {
    it.as_ref().map(|it| symbol(it) + " ").unwrap_or_default()
}

fn optional<T>(before: &str, it: Option<T>, print: impl Fn(T) -> Option<String>) -> Option<String> {
    it.map_or(Some(String::new()), |it| Some(before.to_owned() + &print(it)?))
}

fn braced(contents: &str) -> String {
    if contents.is_empty() { "{}".to_owned() } else { format!("{{ {contents} }}") }
}

fn list<'a, T: 'a>(
    all: impl IntoIterator<Item = &'a T>,
    print: impl Fn(&T) -> Option<String>,
) -> Option<String> {
    Some(all.into_iter().map(print).collect::<Option<Vec<_>>>()?.join(", "))
}

fn tuple<T, P>(
    all: &syn::punctuated::Punctuated<T, P>,
    print: impl Fn(&T) -> Option<String>,
) -> Option<String> {
    Some(format!("({}{})", list(all, print)?, if all.len() == 1 { "," } else { "" }))
}
