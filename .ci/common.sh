# The settings that the scripts share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD

# It does not pay off in a build that is used once.
export CARGO_INCREMENTAL=0

python=$root/target/python/bin
# What .ci/install takes from conda-forge.
programs=$root/target/programs
export PATH=$programs:$PATH

oldest_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
# A version for which conda-forge has the standard libraries of all these platforms.
cross_version=1.94
# The Rust that runs under Wine.
windows_version=1.93.1
other_platforms=(x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu)

# The tests that run probed code in their own process, and so need no build but their own.
# `lost_counts` is not among them, because a run that loses counts has no report. Nor is `dormant`,
# because nothing sleeps under `cargo probe`.
runtime_tests=(
    --test 'counts_[bmns]*' --test coverage --test debugger --test events --test exec_counter
    --test library_api --test life_cycle --test listeners --test many_probes
    --test mcdc --test 'profiler*' --test registry --test scopes --test tapes
    --test tools_on_an_allocator --test tracer
)

# The ignored tests that the scripts of the emulated platforms run.
without_platforms=(--skip aarch64_ --skip firmware:: --skip wasm::)

# Cargo's flags that optimise the runtime and its tests, and not their dependencies.
optimised_runtime=()
for package in probe-core probe-tools probe-workspace; do
    for setting in opt-level=3 debug-assertions=false overflow-checks=false; do
        optimised_runtime+=(--config "profile.dev.package.$package.$setting")
    done
done

fail() {
    echo "error: $*" >&2
    exit 1
}

# Makes every later command use the version $1 of Rust, and a target folder of its own.
use_rust() {
    export PATH=$root/target/rust-$1/only-rust:$PATH CARGO_TARGET_DIR=$root/target/built-by-$1
    unset CARGO RUSTC RUSTDOC
    [[ $(rustc --version) == "rustc $1."* ]] || fail "Rust $1 is missing; run .ci/install"
}
