//! The report as a table.

use super::{CoverageReport, Totals};
use std::fmt;

impl fmt::Display for CoverageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |name: &str, totals: Totals| {
            let ratios = [totals.lines, totals.functions, totals.branches, totals.conditions];
            (name.to_owned(), ratios.map(|ratio| ratio.to_string()))
        };
        let heading = ["Lines", "Functions", "Branches", "Conditions"].map(str::to_owned);
        let mut rows = vec![("File".to_owned(), heading)];
        rows.extend(self.files.iter().map(|file| row(file.path, file.totals())));
        rows.push(row("TOTAL", self.totals()));

        let name_width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let widths: [usize; 4] = std::array::from_fn(|column| {
            rows.iter().map(|(_, cells)| cells[column].len()).max().unwrap_or(0)
        });
        for (name, cells) in &rows {
            write!(f, "{name:name_width$}")?;
            for (cell, width) in cells.iter().zip(widths) {
                write!(f, "  {cell:>width$}")?;
            }
            writeln!(f)?;
        }
        for code in self.unmeasured() {
            writeln!(f, "not measured: {} at {} ({})", code.function, code.section, code.reason)?;
        }
        Ok(())
    }
}
