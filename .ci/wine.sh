# Makes Cargo link programs for Windows and run them under Wine, where they find a Rust of their own.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
use_rust "$cross_version"

windows=x86_64-pc-windows-msvc
kit=$root/target/wine
rust=$root/target/rust-windows/Library

export WINEPREFIX=$kit/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
export WINEPATH="Z:$rust/bin;Z:$kit/inside" LC_ALL=C.UTF-8
# Both linkers read this, since a path with no drive means Z: under Wine.
export LIB=$kit/libraries PATH=$kit/outside:$PATH
# The Cargo inside gets its crates from the one outside, and needs no runner.
runner=CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER
export "$runner=env -u $runner CARGO=cargo.exe CARGO_HOME=Z:${CARGO_HOME:-$HOME/.cargo} CARGO_NET_OFFLINE=true wine"

if [[ ! -e $kit/ready ]]; then
    rm -rf "$kit"
    mkdir -p "$kit"/{inside,outside,libraries}
    # LLD acts as Microsoft's linker under its name, and reads MinGW's lists of the system's functions.
    tools=$(rustc --print sysroot)/lib/rustlib/$(rustc --print host-tuple)/bin
    ln -s "$tools/rust-lld" "$kit/outside/link.exe"
    ln "$rust/lib/rustlib/$windows/bin/rust-lld.exe" "$kit/inside/link.exe"
    for file in /usr/x86_64-w64-mingw32/lib/lib*.a; do
        name=${file##*/lib}
        [[ $name == msvcrt.a ]] || ln -s "$file" "$LIB/${name%.a}.lib"
    done
    # MinGW has mathematics of its own, and so leaves it out of its list for this library.
    printf '%s\n' 'LIBRARY ucrtbase.dll' EXPORTS {ceil,cos,exp,floor,fmod,log,log10,pow,sin,sqrt,tan}{,f} >"$kit/math.def"
    link.exe /machine:x64 "/def:$kit/math.def" "/out:$LIB/math.lib"
    build=(rustc --edition 2024 --target "$windows" -O -Cpanic=abort -D warnings)
    "${build[@]}" dev/wine/startup.rs --crate-type lib --emit "obj=$kit/startup.o"
    "$tools/llvm-ar" rc "$LIB/msvcrt.lib" "$kit/startup.o"
    # The libc crate asks for it, for functions that nothing here calls.
    "$tools/llvm-ar" rc "$LIB/legacy_stdio_definitions.lib"
    "${build[@]}" dev/wine/bcryptprimitives.rs --crate-type cdylib --out-dir "$kit" -Clink-arg=/noentry
    wine winecfg -v win10
    cp "$kit/bcryptprimitives.dll" "$WINEPREFIX/drive_c/windows/system32"
    # Tests know the repository by a path with no drive, so their folders must be on its drive.
    for name in TEMP TMP; do wine reg add 'HKCU\Environment' /f /v $name /d 'Z:\tmp'; done
    wineserver --wait
    touch "$kit/ready"
fi
