//! The user's files, for which the processes know only the mirror's names.

use crate::agent::debug::protocol::Spot;
use crate::files;
use crate::mirror::Mirror;
use crate::workspace::Workspace;
use anyhow::Result;
use quote::ToTokens;
use std::path::Path;
use syn::visit::Visit;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub workspace: &'a Workspace,
    pub mirror: &'a Mirror,
}

impl Sources<'_> {
    /// From the workspace's root.
    pub fn path(&self, spot: &Spot) -> String {
        self.mirror
            .users_path(&self.workspace.root, &spot.file)
            .unwrap_or_else(|| spot.file.clone())
    }

    pub fn line_of(&self, spot: &Spot) -> String {
        format!("{}:{}", self.path(spot), spot.line)
    }

    pub fn column_of(&self, spot: &Spot) -> String {
        let lines = self.both_lines(&self.workspace.root.join(self.path(spot)), spot.line);
        let column =
            lines.map_or(spot.column, |[own, mirrored]| moved(spot.column, &mirrored, &own));
        format!("{}:{column}", self.line_of(spot))
    }

    /// A line as the user has it, and as it is in the mirror.
    fn both_lines(&self, file: &Path, line: u32) -> Option<[String; 2]> {
        let read = |path: &Path| {
            Some(files::read(path).ok()?.lines().nth(line.checked_sub(1)? as usize)?.to_owned())
        };
        let file = files::normalize(file);
        Some([read(&file)?, read(&self.mirror.path_of(&file))?])
    }

    pub fn text(&self, spot: &Spot) -> Result<String> {
        files::read(&self.workspace.root.join(self.path(spot)))
    }

    /// A process's message, with the user's paths for the mirror's.
    pub fn unmirrored(&self, message: &str) -> String {
        let folder = self.mirror.path_of(Path::new("/"));
        message.replace(folder.to_string_lossy().trim_end_matches('/'), "")
    }

    /// `place`, with the path of an existing file spelled as the compiler does: from the
    /// workspace's root if it is inside, and otherwise whole, which is an end of the mirror's.
    pub fn for_process(&self, place: &str) -> String {
        let respelled = || {
            let (file, rest) = place.split_once(':')?;
            let root = &self.workspace.root;
            let paths = [std::path::absolute(file).ok()?, root.join(file)];
            let path = paths.iter().map(|it| files::normalize(it)).find(|it| it.is_file())?;
            let with_column = rest.split_once(':').and_then(|(line, column)| {
                let [own, mirrored] = self.both_lines(&path, line.parse().ok()?)?;
                Some(format!("{line}:{}", moved(column.parse().ok()?, &own, &mirrored)))
            });
            let rest = with_column.as_deref().unwrap_or(rest);
            Some(format!("{}:{rest}", path.strip_prefix(root).unwrap_or(&path).display()))
        };
        respelled().unwrap_or_else(|| place.to_owned())
    }

    /// The names that the parameters of the function around `spot` bind. `None` if the source does
    /// not show them, as in a macro.
    pub fn parameters(&self, spot: &Spot) -> Option<Vec<String>> {
        let name = spot.function.rsplit("::").next()?;
        let mut finder = Finder { name, line: spot.line as usize, found: None };
        finder.visit_file(&syn::parse_file(&self.text(spot).ok()?).ok()?);
        finder.found
    }
}

/// Where `column` of the line `from` is in `to`. They differ if the attribute had no room elsewhere.
fn moved(column: u32, from: &str, to: &str) -> u32 {
    let shared_end = from.chars().rev().zip(to.chars().rev()).take_while(|(a, b)| a == b).count();
    match (from.chars().count() + 1).checked_sub(column as usize) {
        Some(rest) if rest <= shared_end => (to.chars().count() + 1 - rest) as u32,
        _ => column,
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
