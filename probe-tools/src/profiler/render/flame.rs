//! The flame graph.

use crate::profiler::Profile;
use inferno::flamegraph::{self, Options};

const EMPTY: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"400\" height=\"40\">\
    <text x=\"10\" y=\"25\">No time was measured.</text></svg>\n";

impl Profile {
    /// The [folded stacks](Self::folded) as an interactive SVG. It needs the feature `flamegraph`.
    pub fn flamegraph(&self) -> String {
        let folded = self.folded().to_string();
        if folded.is_empty() {
            return EMPTY.to_owned();
        }
        let mut options = Options::default();
        options.count_name = "ns".to_owned();
        options.deterministic = true;
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, folded.lines(), &mut svg)
            .expect("the lines are well formed, and writing to memory cannot fail");
        String::from_utf8_lossy(&svg).into_owned()
    }
}
