//! The compiler's command line, as far as the wrapper must understand it.

use crate::files;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The flags whose value may be the next word. Any other word without a dash is the source.
const WITH_VALUE: &[&str] = &[
    "--allow",
    "--cap-lints",
    "--cfg",
    "--check-cfg",
    "--codegen",
    "--color",
    "--crate-name",
    "--crate-type",
    "--deny",
    "--diagnostic-width",
    "--edition",
    "--emit",
    "--error-format",
    "--extern",
    "--forbid",
    "--force-warn",
    "--json",
    "--out-dir",
    "--print",
    "--remap-path-prefix",
    "--remap-path-scope",
    "--sysroot",
    "--target",
    "--warn",
    "-A",
    "-C",
    "-D",
    "-F",
    "-L",
    "-W",
    "-Z",
    "-l",
    "-o",
];

/// The starts of the options in `-C` and `-Z` on which all crates of a program must agree.
const BINDING: &[&str] = &["code-model", "relocation-model", "sanitizer", "target-feature"];

/// The words of one flag, or the source.
#[derive(Clone)]
struct Argument {
    name: String,
    value: String,
    words: Vec<String>,
}

#[derive(Clone)]
pub struct Invocation {
    arguments: Vec<Argument>,
    /// Whether the words came from a file, as they do if they are too many for a command line.
    pub is_long: bool,
}

impl Invocation {
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut expanded, mut is_long) = (Vec::new(), false);
        for word in words {
            match word.strip_prefix('@') {
                Some(file) => {
                    expanded.extend(files::read(Path::new(file))?.lines().map(str::to_owned));
                    is_long = true;
                }
                None => expanded.push(word.clone()),
            }
        }
        let (mut words, mut arguments) = (expanded.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            let next = WITH_VALUE.contains(&&*word).then(|| words.next()).flatten();
            let (name, value) = match &next {
                Some(value) => (&*word, &**value),
                None if word.starts_with("--") => word.split_once('=').unwrap_or((&word, "")),
                None if word.starts_with('-') => word.split_at_checked(2).unwrap_or((&word, "")),
                None => ("", &*word),
            };
            let name = if name == "--codegen" { "-C" } else { name }.to_owned();
            let value = value.to_owned();
            arguments.push(Argument {
                name,
                value,
                words: [word].into_iter().chain(next).collect(),
            });
        }
        Ok(Self { arguments, is_long })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().flat_map(|argument| &argument.words).map(String::as_str)
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.arguments.iter().filter(move |argument| argument.name == name);
        named.map(|argument| &*argument.value)
    }

    pub fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).last()
    }

    /// The value of an option of `-C`, which is empty if it has none.
    pub fn codegen(&self, option: &str) -> Option<&str> {
        let pairs = self.values("-C").map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        pairs.filter(|(name, _)| name.replace('_', "-") == option).map(|(_, value)| value).last()
    }

    /// The root of the crate, if exactly one is named.
    pub fn source(&self) -> Option<&Path> {
        let mut sources = self.values("");
        sources.next().filter(|_| sources.next().is_none()).map(Path::new)
    }

    /// Whether it makes code that can run, unlike a check.
    pub fn links(&self) -> bool {
        self.emits("link").is_some() && self.value("--print").is_none()
    }

    pub fn has_type(&self, wanted: &str) -> bool {
        self.values("--crate-type").flat_map(|types| types.split(',')).any(|it| it == wanted)
    }

    pub fn has_libtest(&self) -> bool {
        self.value("--test").is_some()
    }

    /// Whether it builds tests, with libtest or with a harness of their own.
    pub fn builds_tests(&self) -> bool {
        self.has_libtest() || self.values("--cfg").any(|cfg| cfg == "test")
    }

    pub fn builds_program(&self) -> bool {
        self.builds_tests() || self.has_type("bin")
    }

    /// Whether it is part of an optimised build. There Cargo leaves the crates that only the build
    /// runs unoptimised, but turns their debug assertions off.
    pub fn is_optimised(&self) -> bool {
        self.codegen("opt-level").is_some_and(|level| level != "0")
            || self.value("-O").is_some()
            || self.codegen("debug-assertions") == Some("off")
    }

    /// The file in which the compiler lists the sources that it read.
    pub fn dep_info(&self) -> Option<PathBuf> {
        let path = self.emits("dep-info")?;
        let (name, extra) = (self.value("--crate-name")?, self.codegen("extra-filename"));
        let usual = || Some(self.out_dir()?.join(format!("{name}{}.d", extra.unwrap_or_default())));
        if path.is_empty() { usual() } else { Some(path.into()) }
    }

    pub fn out_dir(&self) -> Option<&Path> {
        self.value("--out-dir").map(Path::new)
    }

    /// Its words, without those that tell the crate and its dependencies from others.
    pub fn for_any_crate(&self) -> Vec<String> {
        let mut general = self.clone();
        for name in ["", "--crate-name", "--extern"] {
            general.remove(name, |_| true);
        }
        general.forgo_incremental();
        general.remove("-C", |it| it.starts_with("metadata") || it.starts_with("extra-filename"));
        general.words().map(Into::into).collect()
    }

    /// The flags that the runtime needs too. Only a dylib needs the linker's.
    pub fn binding_flags(&self, with_linker: bool) -> Vec<String> {
        let is_binding = |Argument { name, value, .. }: &&Argument| match &**name {
            "-C" if value.starts_with("linker=") => with_linker,
            "-C" | "-Z" => BINDING.iter().any(|start| value.replace('_', "-").starts_with(start)),
            "--cfg" => value == "probe_portable",
            name => name == "--sysroot",
        };
        let own = self.arguments.iter().filter(is_binding).flat_map(|it| it.words.clone());
        own.chain(self.standard_crates()).collect()
    }

    /// The flags that find those that `-Zbuild-std` has built. They name the metadata, which is all
    /// that a library needs, so they are the same for each crate of a program.
    fn standard_crates(&self) -> Vec<String> {
        let (mut flags, mut folders) = (Vec::new(), Vec::new());
        for (options, rest) in self.values("--extern").filter_map(|it| it.split_once(':')) {
            if let Some((name @ ("alloc" | "compiler_builtins" | "core" | "std"), file)) =
                rest.split_once('=')
                && options.split(',').any(|it| it == "noprelude")
            {
                let file = Path::new(file).with_extension("rmeta");
                flags.push(format!("--extern={options}:{name}={}", file.display()));
                folders.extend(file.parent().map(|it| format!("-Ldependency={}", it.display())));
            }
        }
        flags.dedup();
        folders.dedup();
        let unstable = (!flags.is_empty()).then(|| "-Zunstable-options".to_owned());
        flags.into_iter().chain(folders).chain(unstable).collect()
    }

    pub fn add(&mut self, name: &str, value: impl Into<String>) {
        let value = value.into();
        let words =
            [name, &value].into_iter().filter(|word| !word.is_empty()).map(Into::into).collect();
        self.arguments.push(Argument { name: name.to_owned(), value, words });
    }

    /// Has the linker send calls of each of the `symbols` to `__wrap_SYMBOL`, and returns whether it
    /// will. It does not if the user wraps one, or if no C compiler starts the linker.
    pub fn wrap(&mut self, symbols: &[&str]) -> bool {
        // rustc, too, tells a linker from a compiler by the name of the program.
        let name = self.codegen("linker").and_then(|it| Path::new(it).file_stem()?.to_str());
        let is_bare = name.is_some_and(|name| {
            name.split(['-', '.']).any(|word| ["ld", "lld", "link"].contains(&word))
        });
        let is_taken = self.values("-C").any(|it| symbols.iter().any(|symbol| it.contains(symbol)));
        if is_bare || is_taken || self.codegen("linker-flavor").is_some_and(|it| it != "gcc") {
            return false;
        }
        symbols.iter().for_each(|symbol| self.add("-C", format!("link-arg=-Wl,--wrap={symbol}")));
        true
    }

    /// Removes the flags `name` for whose value `test` holds.
    pub fn remove(&mut self, name: &str, test: impl Fn(&str) -> bool) {
        self.arguments.retain(|argument| argument.name != name || !test(&argument.value));
    }

    pub fn replace_source(&mut self, source: &str) {
        self.remove("", |_| true);
        self.add("", source);
    }

    /// Makes the compiler stop once it has this kind of `output`, and write only to `folder`.
    pub fn only_emit(&mut self, output: &str, folder: &str) {
        for name in ["--emit", "--out-dir", "--error-format", "--color", "--json"] {
            self.remove(name, |_| true);
        }
        self.forgo_incremental();
        self.add("--emit", output);
        self.add("--out-dir", folder);
        self.add("--error-format", "json");
        self.add("--json", "diagnostic-short");
    }

    pub fn forgo_incremental(&mut self) {
        self.remove("-C", |option| option.starts_with("incremental"));
    }

    /// The path given for this kind of output, which is empty if it has none.
    fn emits(&self, kind: &str) -> Option<&str> {
        let kinds = self.values("--emit").flat_map(|kinds| kinds.split(','));
        let mut pairs = kinds.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        pairs.find(|(own, _)| *own == kind).map(|(_, path)| path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(&line.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn symbols_are_wrapped_only_through_a_c_compiler() {
        for (flags, is_wrapped) in [
            ("--test", true),
            ("-C linker=/opt/bin/aarch64-linux-gnu-gcc -Clink-arg=-fuse-ld=lld", true),
            ("-C linker=rust-lld", false),
            ("-C linker=ld.bfd", false),
            ("-C linker=own -C linker-flavor=ld.lld", false),
            ("-C link-args=-Wl,--wrap,waitpid", false),
        ] {
            let mut invocation = parse(flags);
            assert_eq!(invocation.wrap(&["waitpid"]), is_wrapped, "{flags}");
            assert_eq!(invocation.words().any(|it| it.ends_with("--wrap=waitpid")), is_wrapped);
        }
    }

    #[test]
    fn flags_are_read_in_each_spelling_and_passed_on_as_written() {
        let line = "--crate-name a src/lib.rs --emit=dep-info,link -C extra-filename=-1 -Copt-level=2 \
                    --out-dir out -D warnings --codegen=target-feature=+avx --cfg test -L native=x.rs";
        let invocation = parse(line);
        assert_eq!(invocation.source(), Some(Path::new("src/lib.rs")));
        assert_eq!(invocation.dep_info(), Some("out/a-1.d".into()));
        assert!(invocation.links() && invocation.is_optimised() && invocation.builds_program());
        assert_eq!(invocation.binding_flags(false), ["--codegen=target-feature=+avx"]);
        assert_eq!(invocation.words().collect::<Vec<_>>().join(" "), line);
    }

    #[test]
    fn words_come_from_a_file_one_a_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "--crate-name\na\nmy src/lib.rs\n").unwrap();
        let invocation = Invocation::parse(&[format!("@{}", file.path().display())]).unwrap();
        assert!(invocation.is_long);
        assert_eq!(invocation.source(), Some(Path::new("my src/lib.rs")));
    }
}
