//! The user's files, of which the processes know only the compiler's names and the spliced columns.

use crate::commands::agent::build::Built;
use crate::workspace::Workspace;
use crate::{files, source};
use anyhow::Result;
use probe_agent::protocol::Spot;
use quote::ToTokens;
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
        let file = self.built.files.get(&self.path(spot));
        let start = spot.site.section().start();
        let (_, column) = file.map_or(start, |file| file.shifts.undo(start));
        format!("{}:{column}", self.line_of(spot))
    }

    pub fn text(&self, spot: &Spot) -> Result<String> {
        files::read(&self.workspace.root.join(self.path(spot)))
    }

    /// `place`, with the path of an existing file and its column as the compiler has them.
    pub fn for_process(&self, place: &str) -> String {
        let respelled = || {
            let (file, rest) = place.split_once(':')?;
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
    found: Option<Vec<String>>,
}

impl Visit<'_> for Finder<'_> {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        if signature.ident == self.name && signature.fn_token.span.start().line <= self.line {
            let head = Vec::from_iter(signature.to_token_stream());
            self.found = Some(probe_syntax::argument_names(&head));
        }
    }
}
