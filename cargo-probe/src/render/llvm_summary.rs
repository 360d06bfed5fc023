//! The totals where LLVM's export format has them, for scripts that were written for that.

use super::gates::Measure;
use probe_tools::CoverageReport;
use probe_tools::coverage::FileCoverage;
use serde_json::{Value, json};

/// The value of the field `data`.
pub fn data(coverage: &CoverageReport) -> Value {
    let file = |file: &FileCoverage| json!({ "filename": file.path, "summary": summary(std::slice::from_ref(file)) });
    let files = Vec::from_iter(coverage.files().iter().map(file));
    json!([{ "files": files, "totals": summary(coverage.files()) }])
}

fn summary(files: &[FileCoverage]) -> Value {
    let figures = |measure: Measure| {
        let ratio = measure.sum(files);
        json!({
            "count": ratio.total(),
            "covered": ratio.covered(),
            "notcovered": ratio.missed(),
            "percent": ratio.percent().unwrap_or(0.0),
        })
    };
    json!({
        "lines": figures(Measure::Lines),
        "functions": figures(Measure::Functions),
        "regions": figures(Measure::Regions),
        "branches": figures(Measure::Branches),
        "mcdc": figures(Measure::Mcdc),
    })
}
