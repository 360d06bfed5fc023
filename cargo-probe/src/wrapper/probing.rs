//! Compiles one crate as its order says.

use super::call::Call;
use super::culling::Culling;
use super::dep_info::DepInfo;
use super::orders::{Desk, Order, Subject};
use super::shadow::{HAS_LINKS, Layout, Shadow, root_of};
use super::view::View;
use super::{hidden_modules, lending, sparing, variable};
use crate::data::Recordings;
use crate::files;
use crate::imprint::{Imprint, Role};
use crate::relay::earlier;
use crate::runtime::{BEHIND_FACADE, Compiler, LISTER, Platform, Runtime, Supply, agent};
use crate::source::{self, Purpose, Root, Spelling, Survey, Target, Wanted};
use anyhow::{Context, Result};
use probe_core::__private::recording::{COMPILER_VARIABLE, RUN_VARIABLE};
use probe_syntax::{WRAPPED_CFG, firmware};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::ExitStatus;
use std::time::SystemTime;

pub struct Compilation<'a> {
    pub desk: &'a Desk,
    pub supply: &'a Supply,
    pub rustc: PathBuf,
    pub call: Call,
    pub dep_info: &'a mut DepInfo,
}

impl Compilation<'_> {
    pub fn run(mut self, order: &Order) -> Result<ExitStatus> {
        order.cfgs.iter().for_each(|name| self.call.invocation.add("--cfg", name));
        let target = match &order.subject {
            Subject::Member(target) | Subject::BuildScript(target, _) => Some(target.clone()),
            Subject::Dependency => Some(self.dependency()?),
            Subject::Runtime => None,
        };
        // Tests link std, and may run the probes of other crates.
        let is_left_alone = target.as_ref().is_some_and(|it| it.unchanged_because.is_some())
            && !self.call.invocation.has_libtest();
        let runtime = if is_left_alone { None } else { self.runtime(order)? };
        let Some(runtime) = runtime else { return self.call.run() };
        match target {
            Some(target) => self.compile_with_probes(order, target, &runtime),
            None => self.compile_facade(&runtime),
        }
    }

    fn dependency(&self) -> Result<Target> {
        let variable = |name| std::env::var(name).with_context(|| format!("{name} is not set"));
        let source = self.call.invocation.source().context("there is no source")?;
        let is_2015 =
            self.call.invocation.value("--edition").is_none_or(|edition| edition == "2015");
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
        let target = self.call.invocation.value("--target").map(Into::into);
        let flags = self.call.invocation.binding_flags(order.recipe.has_dylib);
        let compiler = Compiler::new(&self.rustc, target, flags)?;
        let (parent, is_optimised) = (self.desk.runtimes(), self.call.invocation.is_optimised());
        let Some(runtime) =
            Runtime::provide(&parent, &compiler, &order.recipe, self.supply, is_optimised)?
        else {
            return Ok(None);
        };
        self.call.invocation.add("-L", format!("dependency={}", files::utf8(&runtime.folder)?));
        self.dep_info.add_source(&runtime.facade);
        // Whoever can find this crate then finds what it needs: rustdoc, and crates that are no
        // members.
        let out_dir = self.call.invocation.out_dir().context("there is no --out-dir")?;
        for file in runtime.libraries()? {
            files::duplicate(&file, &out_dir.join(file.file_name().unwrap_or_default()))?;
        }
        Ok(Some(runtime))
    }

    /// Whatever depends on the workspace's own probe-core then shares one registry with our probes.
    fn compile_facade(mut self, runtime: &Runtime) -> Result<ExitStatus> {
        self.set_extern(BEHIND_FACADE, &runtime.core)?;
        self.call.invocation.replace_source(files::utf8(&runtime.facade)?);
        self.call.silence_lints();
        self.call.run()
    }

    fn compile_with_probes(
        mut self,
        order: &Order,
        mut target: Target,
        runtime: &Runtime,
    ) -> Result<ExitStatus> {
        if runtime.platform() == Platform::Wasm {
            // The linker passes over an object that nothing calls, and so over its constructors.
            self.call.invocation.add("-C", "codegen-units=1");
        }
        if cfg!(windows) && self.call.invocation.has_type("proc-macro") {
            // Otherwise the compiler makes each constructor local, and yet asks the linker for it.
            self.call.invocation.add("-C", "link-dead-code");
        }
        if order.follows_variables {
            let variables = std::env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
            target.variables.extend(variables.filter(|(_, value)| Path::new(value).is_absolute()));
        }
        let source = self.call.invocation.source().context("there is no source")?.to_owned();
        let spelling = self.take_spelling(&source, &target.root_file)?;
        let identity = (self.call.invocation.dep_info(), self.call.invocation.codegen("metadata"));
        let key = files::key(&identity);
        let [top, expansions] =
            [self.desk.folder.join("shadows"), self.desk.expansions()].map(|it| it.join(&key));
        let start = spelling.folder.clone().unwrap_or_else(|| root_of(&source).to_owned());
        let Some(mut layout) = self.plain_layout(&start)? else {
            // The crate has an error, which this shows.
            return self.call.run();
        };
        layout.open(&start.join(&source));
        let shadow = Shadow::at(top.clone(), &start);
        let survey_of = |target: &Target, names_strays| {
            let wanted = Wanted { names_strays, ..order.wanted.clone() };
            source::survey(&order.root, std::slice::from_ref(target), &wanted)
        };
        if let Subject::Dependency = order.subject {
            target.strays = survey_of(&target, true)?.inventory.strays_of(&target, &order.root);
        }
        target.hidden_modules =
            hidden_modules::among(&target.strays, &self.call, layout.clone(), &shadow)?;
        let survey = survey_of(&target, false)?;
        let role = match (&order.subject, &target.binary_id) {
            (Subject::BuildScript(_, trigger), _) => {
                self.dep_info.add_source(trigger);
                Role::BuildScript
            }
            (_, Some(binary)) if self.call.invocation.builds_tests() => Role::Tests(binary.clone()),
            _ if self.call.invocation.builds_program() => Role::Program,
            _ if target.is_proc_macro => Role::ProcMacro,
            _ => Role::Library,
        };
        let expansions = order.measures_macros.then_some(expansions);
        let (inventory, has_libtest) =
            (survey.inventory.clone(), self.call.invocation.has_libtest());
        let imprint = Imprint { role, has_libtest, inventory, spelling, expansions };

        let mut view = View::new(&survey, &order.root, &target, &imprint.spelling, layout)?;
        view.ending = self.ending(order, &target, &imprint, view.root_text(), runtime)?;
        view.can_export = imprint.role != Role::ProcMacro;
        self.set_extern(target.runtime.trim_start_matches("::"), &runtime.core)?;

        let lending = order.wanted.purpose.lends().then_some(top);
        self.call.invocation.replace_source(files::utf8(&shadow.path_of(&source))?);
        self.call.invocation.add("--cfg", WRAPPED_CFG);
        self.call.variables.push((earlier::VARIABLE.into(), key));
        self.hide(&shadow, &imprint.spelling, &survey, &target)?;
        let mut culling =
            matches!(order.wanted.purpose, Purpose::Mutants { .. }).then(Culling::default);
        sparing::compile(&view.rules(), |spared, may_stand| {
            shadow.fill(view.layout(spared))?;
            let mut call = self.call.clone();
            spared.apply(&mut call);
            imprint.expansions.iter().try_for_each(|folder| record_macros(&mut call, folder))?;
            match (&mut culling, &lending) {
                (Some(culling), _) => culling.attempt(&call, may_stand),
                (_, Some(top)) => lending::attempt(&call, top, may_stand),
                _ => call.attempt(may_stand),
            }
        })
    }

    /// What a view needs before any text is in it. `None` if the compiler cannot tell.
    fn plain_layout(&self, start: &Path) -> Result<Option<Layout>> {
        let read = if HAS_LINKS { Some(Vec::new()) } else { self.call.files_read()? };
        let absolute = |files: Vec<PathBuf>| Vec::from_iter(files.iter().map(|it| start.join(it)));
        Ok(read.map(|files| Layout::showing(&absolute(files))))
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
        let platform = runtime.platform();
        let private = format!("{}::__private", target.runtime);
        let table = imprint.to_table(&order.root)?;
        let folder = order.recipe.recordings.as_deref().unwrap_or_default();
        let description = match platform {
            Platform::Firmware => format!("{:?} 0", firmware::for_assembler(&table)),
            _ => format!("{table:?} {folder:?}"),
        };
        let unit = format!("{private}::unit!(__PROBE_IMPRINT __probe_imprint 0 {description});");
        let mut ending = format!("\nconst _: () = {{ {unit} }};\n");
        if runtime.is_linux() {
            ending += &format!("{private}::gather!();\n");
        }
        let at_start = |call: &str| format!("{private}::before_constructors! {{ {call}; }}\n");
        let path_start = if private.starts_with("::") { "::" } else { "" };
        let companion = std::slice::from_ref(&runtime.companion);
        let start_program = at_start(&format!("{private}::start_program()"));
        match order.recipe.recordings {
            _ if matches!(imprint.role, Role::Library | Role::ProcMacro) => {}
            _ if platform != Platform::Hosted => {}
            None => {
                self.set_extern(agent::CRATE, companion)?;
                let (name, exchange) = (agent::CRATE, files::utf8(&order.exchange)?);
                ending += &at_start(&format!("{path_start}{name}::answer_question({exchange:?})"));
            }
            Some(_) if self.call.invocation.has_libtest() => {
                self.set_extern(LISTER, companion)?;
                let start_tests = at_start(&format!("{path_start}{LISTER}::start_tests()"));
                let Root { replaces_libtest: own, condition } =
                    Root::read(&target.root_file, root_text);
                ending += &format!("#[cfg({own})] {start_program}#[cfg(not({own}))] {start_tests}");
                // An empty crate loses this ending too, and could not give the linker its symbols.
                let has_code =
                    condition.map_or(Ok(true), |cfg| self.call.test_has_cfg(&cfg, runtime))?;
                if has_code
                    && runtime.is_linux()
                    && self.call.invocation.wrap(&["pthread_create", "waitpid"])
                {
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
        let reaches_file_macro =
            self.call.invocation.value("--remap-path-scope").is_none_or(|scopes| {
                scopes.split(',').any(|scope| ["macro", "object", "all"].contains(&scope))
            });
        self.call.invocation.remove("--remap-path-scope", |_| true);
        self.call.invocation.remove("--remap-path-prefix", |_| !reaches_file_macro);
        let remaps =
            self.call.invocation.values("--remap-path-prefix").filter_map(|it| it.rsplit_once('='));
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
        let mut absolute = vec![&*target.root_file];
        for (new, old) in &survey.detours.variables {
            let value = &target.variables[old];
            let root = root_of(value.as_ref());
            let (inside, rest) = (shadow.path_of(root), &value[root.as_os_str().len()..]);
            let inside = format!("{}{MAIN_SEPARATOR}{rest}", files::utf8(&inside)?);
            self.dep_info.rename_variable((new, &inside), (old, value));
            self.call.variables.push((new.clone(), inside));
            absolute.push(root);
        }
        let own = Shadow::starts(absolute.into_iter());
        for &start in &own {
            let inside = format!("{}{MAIN_SEPARATOR}", files::utf8(&shadow.path_of(start))?);
            self.dep_info.rename(&inside, files::utf8(start)?);
        }
        let users = spelling.remaps.iter().map(|(from, to)| (&**from, &**to));
        for (from, to) in own.into_iter().map(|start| (start, start)).chain(users) {
            let remap = format!("{}={}", files::utf8(&shadow.path_of(from))?, files::utf8(to)?);
            self.call.invocation.add("--remap-path-prefix", remap);
        }
        for name in survey.detours.originals.keys() {
            let [new, old] = [name, &name.with_extension("rs")]
                .map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
            self.dep_info.rename(&new, &old);
        }
        Ok(())
    }

    fn set_extern(&mut self, name: &str, files: &[PathBuf]) -> Result<()> {
        // Options such as `priv:` may stand before the name.
        let is_same = |value: &str| {
            value.split('=').next().and_then(|it| it.rsplit(':').next()) == Some(name)
        };
        self.call.invocation.remove("--extern", is_same);
        for file in files {
            self.call.invocation.add("--extern", format!("{name}={}", files::utf8(file)?));
        }
        Ok(())
    }
}

/// Makes the procedural macros that `call` runs record in `folder`, for every run that links the
/// crate.
fn record_macros(call: &mut Call, folder: &Path) -> Result<()> {
    Recordings::of_compiler(folder.to_owned()).prepare()?;
    call.variables.push((variable(COMPILER_VARIABLE), files::utf8(folder)?.to_owned()));
    call.variables.push((variable(RUN_VARIABLE), String::new()));
    if call.programs.len() > 1 {
        // A wrapper that caches would not run them.
        let unique = files::key(SystemTime::now());
        call.invocation.add("--cfg", format!("probe_compiled=\"{unique}\""));
    }
    Ok(())
}
