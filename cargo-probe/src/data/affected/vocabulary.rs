//! The names whose meaning the language, or a well-known crate, has fixed.

/// Words with a space between them.
pub struct Words(&'static str);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|it| it == word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.split(' ')
    }
}

pub const STD_CRATES: Words = Words("std core alloc");

/// What is in scope without a `use`, besides crates and macros.
pub const PRELUDE: Words = Words(
    "AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Debug Default DoubleEndedIterator \
     Drop Eq Err ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Hash Into \
     IntoFuture IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some \
     String Sync ToOwned ToString TryFrom TryInto Unpin Vec align_of align_of_val bool char derive \
     drop f32 f64 i128 i16 i32 i64 i8 isize size_of size_of_val str test u128 u16 u32 u64 u8 usize",
);

/// What the standard library has under these names is no trait.
pub const STD_TYPES: Words = Words(
    "Arc AtomicBool AtomicI32 AtomicI64 AtomicPtr AtomicU32 AtomicU64 AtomicU8 AtomicUsize BTreeMap \
     BTreeSet Barrier BinaryHeap Bound Box BufReader BufWriter CStr CString Cell Chars Child Command \
     Condvar Context ControlFlow Cow Cursor Duration Entry ErrorKind ExitCode ExitStatus File \
     Formatter HashMap HashSet Infallible Instant IpAddr JoinHandle Layout LazyCell LazyLock \
     LinkedList ManuallyDrop MaybeUninit Mutex MutexGuard NonNull NonZero NonZeroU32 NonZeroU64 \
     NonZeroUsize Once OnceCell OnceLock OpenOptions Ordering OsStr OsString Output Path PathBuf \
     Peekable PhantomData Pin Poll Range RangeInclusive Rc Receiver Ref RefCell RefMut Result Reverse \
     RwLock Sender SocketAddr Stdio String SystemTime TcpListener TcpStream TypeId UnsafeCell Vec \
     VecDeque Waker Weak Wrapping",
);

/// Their expansions make no item of their own, and reach what they need by its full path.
pub const STD_MACROS: Words = Words(
    "addr_of addr_of_mut assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert \
     debug_assert_eq debug_assert_ne env eprint eprintln file format format_args include_bytes \
     include_str is_x86_feature_detected line matches module_path offset_of option_env panic pin \
     print println stringify thread_local todo try unimplemented unreachable vec write writeln",
);

/// Attributes and derives that do nothing beyond their item, and name nothing unseen.
pub const PLAIN_ATTRIBUTES: Words = Words(
    "Clone Copy Debug Default Deserialize Eq Hash Ord PartialEq PartialOrd Serialize allow \
     automatically_derived cfg cfg_attr cold default deny deprecated doc expect forbid ignore inline \
     macro_export must_use non_exhaustive repr serde should_panic target_feature test track_caller warn",
);

/// The first segments of the attributes that are meant for other tools.
pub const TOOLS: Words = Words("clippy diagnostic rustfmt");

/// Attributes that only put the body of their function into other code.
pub const WRAPPING_ATTRIBUTES: Words = Words(
    "async_trait async_trait::async_trait instrument probe probe_core::probe tokio::main tokio::test \
     tracing::instrument",
);

/// The compiler's attributes through which an item acts although nothing names it.
pub const OUTWARD_ATTRIBUTES: Words = Words(
    "export_name global_allocator link link_name link_section macro_use no_mangle panic_handler path \
     proc_macro proc_macro_attribute proc_macro_derive unsafe used",
);

/// Words of a test that starts the compiler, which can see any change to the source.
pub const COMPILER_DRIVERS: Words = Words("compiletest_rs escargot macrotest trybuild ui_test");
pub const COMPILER_PROGRAMS: Words = Words("CARGO RUSTC cargo rustc");
