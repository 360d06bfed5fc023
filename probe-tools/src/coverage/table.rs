//! The report as a table.

use super::{CoverageReport, Ratio, Totals};
use crate::names::printable;
use std::fmt::{self, Write};

impl Totals {
    /// Each ratio with its heading, in the order that every table shows them.
    pub fn columns(self) -> Vec<(&'static str, Ratio)> {
        vec![
            ("Lines", self.lines),
            ("Functions", self.functions),
            ("Branches", self.branches),
            ("Conditions", self.conditions),
            ("MC/DC", self.mcdc),
        ]
    }
}

impl CoverageReport {
    /// The table that the report displays as: a heading, a row for each file and a `TOTAL` row.
    ///
    /// `paint` gets each ratio with its padded text, and may add what takes no room, such as a
    /// terminal's colour codes.
    pub fn table(&self, paint: impl Fn(Ratio, String) -> String) -> String {
        let total = self.totals().columns();
        let files = self.files.iter().map(|file| (printable(file.path), file.totals().columns()));
        let rows: Vec<_> = files.chain([("TOTAL".to_owned(), total.clone())]).collect();

        let name_width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let mut table = format!("{:name_width$}", "File");
        let mut widths = Vec::new();
        for (column, (heading, _)) in total.iter().enumerate() {
            let cells = rows.iter().map(|(_, cells)| cells[column].1.to_string().len());
            let width = cells.fold(heading.len(), usize::max);
            let _ = write!(table, "  {heading:>width$}");
            widths.push(width);
        }
        for (name, cells) in &rows {
            let _ = write!(table, "\n{name:name_width$}");
            for (&(_, ratio), width) in cells.iter().zip(&widths) {
                let _ = write!(table, "  {}", paint(ratio, format!("{ratio:>width$}")));
            }
        }
        table + "\n"
    }
}

impl fmt::Display for CoverageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.table(|_, text| text))?;
        for code in self.unmeasured() {
            writeln!(f, "not measured: {} at {} ({})", code.function, code.section, code.reason)?;
        }
        let mut functions = self.files.iter().flat_map(|file| &file.functions);
        crate::dormant::note(functions.any(|function| function.is_dormant), f)
    }
}
