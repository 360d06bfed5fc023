//! The flags of `show-env`.

use super::Probing;
use clap::Args;

#[derive(Args)]
pub struct ShowEnv {
    #[command(flatten)]
    pub shell: ShellFlags,
    #[command(flatten)]
    pub probing: Probing,
}

#[derive(Clone, Copy)]
pub enum Shell {
    /// Plain `NAME=value`.
    None,
    Sh,
    Csh,
    Fish,
    Pwsh,
    Cmd,
    Nu,
    Xonsh,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct ShellFlags {
    /// For `eval` in sh, Bash or Zsh
    #[arg(long, alias = "export-prefix")]
    sh: bool,
    /// For `eval` in csh or tcsh
    #[arg(long)]
    csh: bool,
    /// For `source` in fish
    #[arg(long)]
    fish: bool,
    /// For Invoke-Expression in PowerShell
    #[arg(long, alias = "with-pwsh-env-prefix")]
    pwsh: bool,
    /// For a batch file of cmd.exe
    #[arg(long)]
    cmd: bool,
    /// For `source` in Nushell
    #[arg(long)]
    nu: bool,
    /// For `execx` in xonsh
    #[arg(long)]
    xonsh: bool,
}

impl ShellFlags {
    pub fn chosen(&self) -> Shell {
        match self {
            Self { sh: true, .. } => Shell::Sh,
            Self { csh: true, .. } => Shell::Csh,
            Self { fish: true, .. } => Shell::Fish,
            Self { pwsh: true, .. } => Shell::Pwsh,
            Self { cmd: true, .. } => Shell::Cmd,
            Self { nu: true, .. } => Shell::Nu,
            Self { xonsh: true, .. } => Shell::Xonsh,
            _ => Shell::None,
        }
    }
}
