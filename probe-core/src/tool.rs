//! The life cycle that every tool shares.

use crate::sys::lock;
use crate::wake::Awake;
use crate::{Scope, without_events};
use std::fmt;
use std::sync::Mutex;

/// Where a tool is in its life. These four states are all that there will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolState {
    /// Made, but not yet installed. It reads as empty.
    Uninstalled,
    /// Gathering.
    Enabled,
    /// Installed, but gathering nothing.
    Disabled,
    /// Detached for good. What it gathered can still be read.
    Disposed,
}

/// A call that the tool's state does not allow. The tool is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolError {
    /// The tool must be installed first.
    #[non_exhaustive]
    NotInstalled {
        /// The tool's type.
        tool: &'static str,
    },
    /// A tool can be installed only once.
    #[non_exhaustive]
    AlreadyInstalled {
        /// The tool's type.
        tool: &'static str,
    },
    /// A disposed tool can only be read.
    #[non_exhaustive]
    Disposed {
        /// The tool's type.
        tool: &'static str,
    },
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInstalled { tool } => {
                write!(f, "{tool} is not installed: call `install` first")
            }
            Self::AlreadyInstalled { tool } => write!(f, "{tool} is already installed"),
            Self::Disposed { tool } => write!(f, "{tool} has been disposed: make a new one"),
        }
    }
}

impl std::error::Error for ToolError {}

/// What a tool does at each step of its life. `start` and `stop` always alternate.
///
/// Hooks run under the tool's lock, with the thread's events off. So neither a hook nor a
/// [`ProbeListener`](crate::ProbeListener) that it adds may call the tool's own methods.
pub trait Hooks: Send {
    /// Starts gathering in `scope`: the tool was installed, or enabled after being disabled.
    fn start(&mut self, scope: &Scope);

    /// Stops gathering and keeps the data: the enabled tool was disabled, disposed or dropped.
    fn stop(&mut self);

    /// Forgets the data. An enabled tool goes on gathering.
    fn clear(&mut self);

    /// `enable` was called on a tool that was already enabled.
    fn refresh(&mut self) {}
}

/// A tool's state, scope and hooks. Dropping it disposes the tool.
#[derive(Debug)]
pub struct LifeCycle<H: Hooks + ?Sized> {
    scope: Scope,
    stage: Mutex<Stage<H>>,
}

#[derive(Debug)]
struct Stage<H: ?Sized> {
    state: ToolState,
    awake: Option<Awake>,
    hooks: H,
}

impl<H: Hooks> LifeCycle<H> {
    /// An uninstalled tool that will watch the whole process.
    pub fn new(hooks: H) -> Self {
        let stage = Mutex::new(Stage { state: ToolState::Uninstalled, awake: None, hooks });
        Self { scope: Scope::process(), stage }
    }

    /// Narrows the scope to the thread that will install the tool, and to the closures and futures
    /// to which [`Tool::scope`] is handed.
    ///
    /// # Panics
    ///
    /// If the tool has been installed.
    #[must_use]
    #[track_caller]
    pub fn current_thread(mut self) -> Self {
        let state = lock(&self.stage).state;
        assert!(state == ToolState::Uninstalled, "call `current_thread` before `install`");
        self.scope = Scope::narrow();
        self
    }

    /// Lets `access` use the hooks and their data, under the tool's lock and with events off.
    pub fn with<T>(&self, access: impl FnOnce(&mut H, ToolState) -> T) -> T {
        self.with_stage(|stage| access(&mut stage.hooks, stage.state))
    }

    /// Like [`with`](Self::with), for a setting that [`Hooks::start`] reads. An enabled tool is
    /// stopped and started again after the change, which therefore holds at once.
    pub fn configure(&self, change: impl FnOnce(&mut H)) {
        self.with(|hooks, state| {
            change(hooks);
            if state == ToolState::Enabled {
                hooks.stop();
                hooks.start(&self.scope);
            }
        });
    }
}

impl<H: Hooks + Default> Default for LifeCycle<H> {
    fn default() -> Self {
        Self::new(H::default())
    }
}

impl<H: Hooks + ?Sized> LifeCycle<H> {
    fn with_stage<T>(&self, access: impl FnOnce(&mut Stage<H>) -> T) -> T {
        without_events(|| access(&mut lock(&self.stage)))
    }

    fn step(&self, step: Step, tool: &'static str) -> Result<(), ToolError> {
        use ToolState::{Disabled, Disposed, Enabled, Uninstalled};
        self.with_stage(|Stage { state, awake, hooks }| {
            let next = match (*state, step) {
                (Disposed, _) => return Err(ToolError::Disposed { tool }),
                (Uninstalled, Step::Install) => Enabled,
                (Uninstalled, _) => return Err(ToolError::NotInstalled { tool }),
                (_, Step::Install) => return Err(ToolError::AlreadyInstalled { tool }),
                (_, Step::Enable) => Enabled,
                (_, Step::Disable) => Disabled,
                (_, Step::Dispose) => Disposed,
                (same, Step::Reset) => same,
            };
            if step == Step::Install {
                self.scope.adopt_current_thread();
            }
            *awake = (next == Enabled).then(Awake::new);
            match (std::mem::replace(state, next), next) {
                _ if step == Step::Reset => hooks.clear(),
                (Enabled, Enabled) => hooks.refresh(),
                (Enabled, _) => hooks.stop(),
                (_, Enabled) => hooks.start(&self.scope),
                _ => {}
            }
            Ok(())
        })
    }
}

impl<H: Hooks + ?Sized> Drop for LifeCycle<H> {
    fn drop(&mut self) {
        // Refused if there is nothing to dispose.
        let _ = self.step(Step::Dispose, "");
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Install,
    Enable,
    Disable,
    Reset,
    Dispose,
}

/// Something that gathers data from probes. Tools are independent, any number at a time.
///
/// | Call | Uninstalled | Enabled, Disabled | Disposed |
/// |---|---|---|---|
/// | `install` | becomes Enabled | `AlreadyInstalled` | `Disposed` |
/// | `enable`, `disable` | `NotInstalled` | switches | `Disposed` |
/// | `reset` | `NotInstalled` | forgets its data and keeps its state | `Disposed` |
/// | `dispose` | `NotInstalled` | detaches | `Disposed` |
///
/// To write one, put your [`Hooks`] in a [`LifeCycle`] and return that from
/// [`life_cycle`](Self::life_cycle).
pub trait Tool {
    /// The tool's life cycle, which the other methods drive.
    fn life_cycle(&self) -> &LifeCycle<dyn Hooks>;

    /// Starts the tool.
    ///
    /// # Errors
    ///
    /// If it has been installed before.
    fn install(&self) -> Result<(), ToolError> {
        step(self, Step::Install)
    }

    /// Resumes gathering.
    ///
    /// # Errors
    ///
    /// If it is not installed, or is disposed.
    fn enable(&self) -> Result<(), ToolError> {
        step(self, Step::Enable)
    }

    /// Pauses gathering.
    ///
    /// # Errors
    ///
    /// If it is not installed, or is disposed.
    fn disable(&self) -> Result<(), ToolError> {
        step(self, Step::Disable)
    }

    /// Forgets what has been gathered.
    ///
    /// # Errors
    ///
    /// If it is not installed, or is disposed.
    fn reset(&self) -> Result<(), ToolError> {
        step(self, Step::Reset)
    }

    /// Detaches the tool for good. Its data stays readable.
    ///
    /// # Errors
    ///
    /// If it is not installed, or is disposed.
    fn dispose(&self) -> Result<(), ToolError> {
        step(self, Step::Dispose)
    }

    /// Where the tool is in its life.
    fn state(&self) -> ToolState {
        self.life_cycle().with_stage(|stage| stage.state)
    }

    /// What the tool watches. Hand it to spawned threads and futures to include them.
    fn scope(&self) -> &Scope {
        &self.life_cycle().scope
    }
}

fn step<T: Tool + ?Sized>(tool: &T, step: Step) -> Result<(), ToolError> {
    tool.life_cycle().step(step, std::any::type_name::<T>())
}

/// Implements [`Tool`] for a `Default` struct whose [`LifeCycle`] is the field `life_cycle`, and
/// gives it the constructors of the ready-made tools: `new`, `current_thread` and `for_test`.
///
/// ```
/// use probe_core::{LifeCycle, Tally, Tool, ToolState};
///
/// #[derive(Default)]
/// struct Counter {
///     life_cycle: LifeCycle<Tally>,
/// }
/// probe_core::impl_tool!(Counter);
///
/// assert_eq!(Counter::for_test().state(), ToolState::Enabled);
/// ```
#[macro_export]
macro_rules! impl_tool {
    ($tool:ident) => {
        impl $tool {
            /// An uninstalled tool that will watch the whole process.
            pub fn new() -> Self {
                Self::default()
            }

            /// Narrows the tool to the thread that installs it, and to the closures and futures to
            /// which it hands its `scope`.
            ///
            /// # Panics
            ///
            /// If the tool has been installed.
            #[must_use]
            #[track_caller]
            pub fn current_thread(mut self) -> Self {
                self.life_cycle = self.life_cycle.current_thread();
                self
            }

            /// An installed tool that watches the calling thread, so other tests do not disturb it.
            pub fn for_test() -> Self {
                let tool = Self::new().current_thread();
                $crate::Tool::install(&tool).expect("a new tool can be installed");
                tool
            }
        }

        impl $crate::Tool for $tool {
            fn life_cycle(&self) -> &$crate::LifeCycle<dyn $crate::Hooks> {
                &self.life_cycle
            }
        }
    };
}
