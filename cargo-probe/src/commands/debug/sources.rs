//! The user's files, of which the processes know only the compiler's names and the spliced columns.

use crate::commands::agent::build::Built;
use crate::workspace::Workspace;
use crate::{files, source};
use anyhow::Result;
use probe_agent::protocol::Spot;
use quote::ToTokens;
use std::path::{Component, Path};
use syn::ext::IdentExt;
use syn::visit::Visit;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub workspace: &'a Workspace,
    pub built: &'a Built,
}

impl Sources<'_> {
    /// From the workspace's root.
    pub fn path(&self, spot: &Spot) -> String {
        self.built.names.path(spot.site.section().file())
    }

    pub fn line_of(&self, spot: &Spot) -> String {
        format!("{}:{}", self.path(spot), spot.site.section().line())
    }

    pub fn column_of(&self, spot: &Spot) -> String {
        format!("{}:{}", self.line_of(spot), self.start(spot).1)
    }

    /// The line and the column in the user's file.
    pub fn start(&self, spot: &Spot) -> (u32, u32) {
        let start = spot.site.section().start();
        self.built.files.get(&self.path(spot)).map_or(start, |file| file.shifts.undo(start))
    }

    pub fn text(&self, spot: &Spot) -> Result<String> {
        files::read(&self.workspace.root.join(self.path(spot)))
    }

    /// `place`, with the path of an existing file and its column as the compiler has them.
    pub fn for_process(&self, place: &str) -> String {
        let respelled = || {
            // A drive's letter has a colon too.
            let drive = match Path::new(place).components().next()? {
                Component::Prefix(prefix) => prefix.as_os_str().len(),
                _ => 0,
            };
            let colon = drive + place[drive..].find(':')?;
            let (file, rest) = (&place[..colon], &place[colon + 1..]);
            let root = &self.workspace.root;
            let paths = [std::path::absolute(file).ok()?, root.join(file)];
            let path = paths.iter().map(|it| files::normalize(it)).find(|it| it.is_file())?;
            let with_column = rest.split_once(':').and_then(|(line, column)| {
                let shifts = &self.built.files.get(&source::display_path(root, &path))?.shifts;
                Some(format!(
                    "{line}:{}",
                    shifts.apply((line.parse().ok()?, column.parse().ok()?)).1
                ))
            });
            let rest = with_column.as_deref().unwrap_or(rest);
            Some(format!("{}:{rest}", self.built.names.spelled(&path).display()))
        };
        respelled().unwrap_or_else(|| place.to_owned())
    }

    /// The names that the parameters of the function around `spot` bind. `None` if the source does
    /// not show them, as in a macro.
    pub fn parameters(&self, spot: &Spot) -> Option<Vec<String>> {
        self.function(spot).map(|found| found.parameters)
    }

    /// Like [`parameters`](Self::parameters), with the names that its body binds anywhere.
    pub fn variables(&self, spot: &Spot) -> Option<Vec<String>> {
        self.function(spot).map(|found| [found.parameters, found.locals].concat())
    }

    fn function(&self, spot: &Spot) -> Option<Function> {
        let name = spot.site.function().rsplit("::").next()?;
        let mut finder = Finder { name, line: spot.site.section().line() as usize, found: None };
        finder.visit_file(&syn::parse_file(&self.text(spot).ok()?).ok()?);
        finder.found
    }
}

/// Keeps the last function of a name that starts by a line.
struct Finder<'a> {
    name: &'a str,
    line: usize,
    found: Option<Function>,
}

struct Function {
    parameters: Vec<String>,
    locals: Vec<String>,
}

impl Finder<'_> {
    fn consider(&mut self, signature: &syn::Signature, body: &syn::Block) {
        if signature.ident == self.name && signature.fn_token.span.start().line <= self.line {
            let head = Vec::from_iter(signature.to_token_stream());
            let parameters = probe_syntax::argument_names(&head);
            self.found.insert(Function { parameters, locals: Vec::new() }).visit_block(body);
        }
        self.visit_block(body);
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.consider(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.consider(&function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.consider(&function.sig, body));
    }
}

impl Visit<'_> for Function {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.unraw().to_string();
        let is_known = self.parameters.contains(&name) || self.locals.contains(&name);
        self.locals.extend((!is_known && !name.starts_with(char::is_uppercase)).then_some(name));
        syn::visit::visit_pat_ident(self, pattern);
    }
}
