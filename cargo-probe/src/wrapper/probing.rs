//! Compiles one crate as its order says.

use super::dep_info::DepInfo;
use super::invocation::Invocation;
use super::orders::{Desk, Order, Subject};
use super::shadow::{Layout, Shadow};
use crate::imprint::{Imprint, Role};
use crate::runtime::{BEHIND_FACADE, Compiler, Runtime, Supply, agent, lister};
use crate::source::{self, Spelling, Survey, Target};
use crate::{cargo, files};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

pub struct Compilation<'a> {
    pub desk: &'a Desk,
    pub supply: &'a Supply,
    pub rustc: PathBuf,
    /// The user's wrappers and the compiler, still without arguments.
    pub command: Command,
    pub invocation: Invocation,
    pub dep_info: &'a mut DepInfo,
}

impl Compilation<'_> {
    pub fn run(mut self, order: &Order) -> Result<ExitStatus> {
        let target = match &order.subject {
            Subject::Member(target) | Subject::BuildScript(target, _) => Some(target.clone()),
            Subject::Dependency => Some(self.dependency()?),
            Subject::Runtime => None,
        };
        // Tests link std, and may run the probes of other crates.
        let is_left_alone = target.as_ref().is_some_and(|it| it.unchanged_because.is_some())
            && !self.invocation.has_libtest();
        let runtime = if is_left_alone { None } else { self.runtime(order)? };
        let Some(runtime) = runtime else { return self.compile() };
        match target {
            Some(target) => self.compile_with_probes(order, target, &runtime),
            None => self.compile_facade(&runtime),
        }
    }

    fn dependency(&self) -> Result<Target> {
        let variable = |name| std::env::var(name).with_context(|| format!("{name} is not set"));
        let source = self.invocation.source().context("there is no source")?;
        let is_2015 = self.invocation.value("--edition").is_none_or(|edition| edition == "2015");
        Ok(Target {
            package: variable("CARGO_PKG_NAME")?,
            name: variable("CARGO_CRATE_NAME")?,
            root_file: files::resolve(&std::path::absolute(source)?),
            runtime: if is_2015 { "probe_core" } else { "::probe_core" }.to_owned(),
            variables: [("CARGO_MANIFEST_DIR".into(), variable("CARGO_MANIFEST_DIR")?)].into(),
            ..Target::default()
        })
    }

    /// Provides the runtime, and lets the compiler find it.
    fn runtime(&mut self, order: &Order) -> Result<Option<Runtime>> {
        let target = self.invocation.value("--target").map(Into::into);
        let flags = self.invocation.binding_flags(order.recipe.has_dylib);
        let compiler = Compiler::new(&self.rustc, target, flags)?;
        let (parent, is_optimised) = (self.desk.runtimes(), self.invocation.is_optimised());
        let Some(runtime) =
            Runtime::provide(&parent, &compiler, &order.recipe, self.supply, is_optimised)?
        else {
            return Ok(None);
        };
        self.invocation.add("-L", format!("dependency={}", files::utf8(&runtime.folder)?));
        self.dep_info.add_source(&runtime.facade);
        // Whoever can find this crate then finds what it needs: rustdoc, and crates that are no
        // members.
        let out_dir = self.invocation.out_dir().context("there is no --out-dir")?;
        for file in runtime.libraries()? {
            files::duplicate(&file, &out_dir.join(file.file_name().unwrap_or_default()))?;
        }
        Ok(Some(runtime))
    }

    /// Whatever depends on the workspace's own probe-core then shares one registry with our probes.
    fn compile_facade(mut self, runtime: &Runtime) -> Result<ExitStatus> {
        self.set_extern(BEHIND_FACADE, &runtime.core)?;
        self.invocation.replace_source(files::utf8(&runtime.facade)?);
        self.invocation.remove("--cap-lints", |_| true);
        self.invocation.add("--cap-lints", "allow");
        self.compile()
    }

    fn compile_with_probes(
        mut self,
        order: &Order,
        mut target: Target,
        runtime: &Runtime,
    ) -> Result<ExitStatus> {
        if order.follows_variables {
            let variables = std::env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
            target.variables.extend(variables.filter(|(_, value)| Path::new(value).is_absolute()));
        }
        let source = self.invocation.source().context("there is no source")?.to_owned();
        let spelling = self.take_spelling(&source, &target.root_file)?;
        let survey = source::survey(&order.root, std::slice::from_ref(&target), &order.wanted)?;
        let role = match (&order.subject, &target.binary_id) {
            (Subject::BuildScript(_, trigger), _) => {
                self.dep_info.add_source(trigger);
                Role::BuildScript
            }
            (_, Some(binary)) if self.invocation.builds_tests() => Role::Tests(binary.clone()),
            _ if self.invocation.builds_program() => Role::Program,
            _ => Role::Library,
        };
        let imprint = Imprint { role, inventory: survey.inventory.clone(), spelling };

        let root_path = source::display_path(&order.root, &target.root_file);
        let mut root_text = match survey.spliced.get(Path::new(&root_path)) {
            Some(text) => text.clone().into_bytes(),
            None => std::fs::read(&target.root_file)
                .with_context(|| format!("cannot read {}", target.root_file.display()))?,
        };
        let ending = self.ending(order, &target, &imprint, &root_text, runtime)?;
        root_text.extend(ending.as_bytes());
        self.set_extern(target.runtime.trim_start_matches("::"), &runtime.core)?;

        let mut layout = layout_of(&survey, &order.root);
        let start = imprint.spelling.folder.as_deref().unwrap_or(Path::new("/"));
        layout.open(&start.join(&source));
        layout.write(&target.root_file, root_text);
        let identity = (self.invocation.dep_info(), self.invocation.codegen("metadata"));
        let top = self.desk.folder.join("shadows").join(files::key(identity));
        let shadow = Shadow::create(top, layout, start)?;
        self.invocation.replace_source(files::utf8(&shadow.path_of(&source))?);
        self.hide(&shadow, &imprint.spelling, &survey, &target)?;
        self.compile()
    }

    /// What the root of the crate gains after its last line.
    fn ending(
        &mut self,
        order: &Order,
        target: &Target,
        imprint: &Imprint,
        root_text: &[u8],
        runtime: &Runtime,
    ) -> Result<String> {
        let private = format!("{}::__private", target.runtime);
        let table = imprint.to_table(&order.root)?;
        let unit = format!("{private}::unit!(__PROBE_IMPRINT __probe_imprint 0 {table:?});");
        let mut ending = format!("\nconst _: () = {{ {unit} }};\n");
        let at_start = |call: &str| format!("{private}::before_constructors! {{ {call}; }}\n");
        let path_start = if private.starts_with("::") { "::" } else { "" };
        let companion = std::slice::from_ref(&runtime.companion);
        let start_program = at_start(&format!("{private}::start_program()"));
        match order.recipe.recordings {
            _ if imprint.role == Role::Library => {}
            None => {
                self.set_extern(agent::CRATE, companion)?;
                let (name, exchange) = (agent::CRATE, files::utf8(&order.exchange)?);
                ending += &at_start(&format!("{path_start}{name}::answer_question({exchange:?})"));
            }
            Some(_) if self.invocation.has_libtest() => {
                self.set_extern(lister::CRATE, companion)?;
                let start_tests =
                    at_start(&format!("{path_start}{}::start_tests()", lister::CRATE));
                let own = source::replaces_libtest(root_text);
                ending += &format!("#[cfg({own})] {start_program}#[cfg(not({own}))] {start_tests}");
                if runtime.is_linux && self.invocation.wrap(&["pthread_create", "waitpid"]) {
                    ending += &format!("{private}::watch_spawning!();\n");
                }
            }
            Some(_) => ending += &start_program,
        }
        Ok(ending)
    }

    /// How the plain build would spell paths. Ours must be remapped everywhere, so a narrower scope
    /// is taken off the command line, with the user's prefixes unless `file!()` is in it.
    fn take_spelling(&mut self, source: &Path, root_file: &Path) -> Result<Spelling> {
        let reaches_file_macro = self.invocation.value("--remap-path-scope").is_none_or(|scopes| {
            scopes.split(',').any(|scope| ["macro", "object", "all"].contains(&scope))
        });
        self.invocation.remove("--remap-path-scope", |_| true);
        self.invocation.remove("--remap-path-prefix", |_| !reaches_file_macro);
        let remaps =
            self.invocation.values("--remap-path-prefix").filter_map(|it| it.rsplit_once('='));
        // The system names the current folder without the links that the workspace's path may have.
        let named = root_file.ancestors().find(|folder| folder.join(source) == root_file);
        let here = || std::env::current_dir().context("cannot find the current folder");
        let folder = source
            .is_relative()
            .then(|| named.map_or_else(here, |it| Ok(it.to_owned())))
            .transpose()?;
        Ok(Spelling { folder, remaps: remaps.map(|(from, to)| (from.into(), to.into())).collect() })
    }

    /// Keeps the shadow's paths out of the program, its messages and Cargo's list of sources.
    fn hide(
        &mut self,
        shadow: &Shadow,
        spelling: &Spelling,
        survey: &Survey,
        target: &Target,
    ) -> Result<()> {
        for (from, to) in shadow.remaps(spelling) {
            let (from, to) = (files::utf8(&from)?, files::utf8(to)?);
            self.invocation.add("--remap-path-prefix", format!("{from}={to}"));
        }
        for start in ["/", ""] {
            let inside = shadow.path_of(Path::new(start));
            self.dep_info.rename(&format!("{}/", files::utf8(&inside)?), start);
        }
        for name in survey.detours.originals.keys() {
            let [new, old] = [name, &name.with_extension("rs")]
                .map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
            self.dep_info.rename(&new, &old);
        }
        for (new, old) in &survey.detours.variables {
            let value = &target.variables[old];
            let inside = shadow.path_of(Path::new("/"));
            self.command.env(new, format!("{}{value}", files::utf8(&inside)?));
            self.dep_info.rename(&format!("env-dep:{new}="), &format!("env-dep:{old}="));
        }
        Ok(())
    }

    fn set_extern(&mut self, name: &str, files: &[PathBuf]) -> Result<()> {
        // Options such as `priv:` may stand before the name.
        let is_same = |value: &str| {
            value.split('=').next().and_then(|it| it.rsplit(':').next()) == Some(name)
        };
        self.invocation.remove("--extern", is_same);
        for file in files {
            self.invocation.add("--extern", format!("{name}={}", files::utf8(file)?));
        }
        Ok(())
    }

    fn compile(mut self) -> Result<ExitStatus> {
        let mut file = None;
        if self.invocation.is_long {
            let file = file.insert(tempfile::NamedTempFile::new_in(&self.desk.folder)?);
            self.invocation.words().try_for_each(|word| writeln!(file, "{word}"))?;
            self.command.arg(format!("@{}", files::utf8(file.path())?));
        } else {
            self.command.args(self.invocation.words());
        }
        self.command.status().with_context(|| cargo::cannot_start(&self.command))
    }
}

fn layout_of(survey: &Survey, root: &Path) -> Layout {
    let mut layout = Layout::default();
    for route in &survey.detours.routes {
        layout.open(route);
    }
    for (path, text) in &survey.spliced {
        layout.write(&files::normalize(&root.join(path)), text.clone().into_bytes());
    }
    survey.detours.originals.iter().for_each(|(name, original)| layout.link(name, original));
    layout
}
