//! The counts of firmware and WebAssembly, which leave the program as a stream of bytes.

mod program;
mod stream;

use super::compiled::{self, Placer};
use super::merge::Sum;
use super::run::Run;
use super::unit::Unit;
use crate::imprint::Imprint;
use crate::report::Runner;
use crate::source::{self, Target};
use crate::status;
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use probe_core::__dump as format;
use probe_core::__private::model::function_name;
use program::Program;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use stream::Records;

/// Every unit of a program, with its counts. Those of a unit that never ran may be left out.
pub struct Dump(Vec<(Unit, Vec<u64>)>);

pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    super::files_in(folder, format::EXTENSION)
}

/// The last dump of each start of the program that wrote `file`.
pub fn read(file: &Path, program: Option<&Path>) -> Result<Vec<Dump>> {
    let name = file.display();
    let found = stream::parse(&bytes_of(file)?).with_context(|| format!("cannot use {name}"))?;
    let program = program.map(|path| anyhow::Ok((Program::parse(&bytes_of(path)?, path)?, path)));
    let program = program.transpose()?;
    let complete = |records| match (records, &program) {
        (Records::Described(units), _) => Ok(Dump(units)),
        (Records::Keyed(_), None) => {
            bail!("{name} is from firmware: name its ELF file with --program")
        }
        (Records::Keyed(counts), Some((program, path))) => {
            let dump = program.describe(counts).map(Dump).with_context(|| {
                format!("{name} was written by another build than {}", path.display())
            })?;
            dump.warn_of_saturation();
            Ok(dump)
        }
    };
    found.into_iter().map(complete).collect()
}

/// The dumps in `file` as one run, which covers the packages that their program links.
pub fn run_of(workspace: &Workspace, file: &Path, program: Option<&Path>) -> Result<Run> {
    let dumps = read(file, program)?;
    let tables = BTreeSet::from_iter(dumps.iter().flat_map(Dump::imprints));
    let imprints = tables.into_iter().map(Imprint::from_table).collect::<Option<Vec<_>>>();
    let imprints =
        imprints.with_context(|| format!("{} names a damaged program", file.display()))?;
    let crates = imprints.iter().flat_map(|imprint| &imprint.inventory.crates);
    let mut targets = workspace.targets(&crates.map(|own| own.package.clone()).collect(), false);
    ensure!(
        targets.iter().any(|it| it.is_selected),
        "{} is from another workspace",
        file.display()
    );
    targets.iter_mut().for_each(Target::stand_alone);
    let wanted = workspace.wanted(imprints.iter().any(|it| it.inventory.include_tests))?;

    let mut run = Run::new(source::survey(&workspace.root, &targets, &wanted)?.inventory);
    run.linked = compiled::amend(&mut run.inventory, &imprints)?;
    let (mut placer, mut sum) =
        (Placer::new(&workspace.root, &imprints, &mut run.inventory), Sum::default());
    dumps.into_iter().try_for_each(|dump| dump.add_to(&mut sum, &mut placer, file))?;
    Ok(Run { units: sum.run.units, counts: sum.run.counts, ..run })
}

fn bytes_of(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

impl Dump {
    /// Their tables.
    pub fn imprints(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(unit, _)| &*unit.table).filter(|table| Imprint::is_table(table))
    }

    pub fn add_to(self, sum: &mut Sum, placer: &mut Placer, origin: &Path) -> Result<()> {
        let mut hits = Vec::new();
        for (mut unit, counts) in self.0.into_iter().filter(|it| !Imprint::is_table(&it.0.table)) {
            placer.place(&mut unit)?;
            hits.extend((sum.first_slot(unit, origin)?..).zip(counts).filter(|hit| hit.1 > 0));
        }
        sum.add_counts(Runner::Unattributed { binary: None }, hits);
        Ok(())
    }

    fn warn_of_saturation(&self) {
        for (unit, _) in self.0.iter().filter(|it| it.1.contains(&format::SATURATED.into())) {
            let (function, most) = (function_name(&unit.type_name), format::SATURATED);
            status::warning(format_args!(
                "a counter in {function} has stopped at {most}, so its true count may be higher"
            ));
        }
    }
}
