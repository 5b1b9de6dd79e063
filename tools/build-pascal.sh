#!/bin/sh
# Builds Free Pascal's cross compiler and run-time library for MIPS, which Debian doesn't package.
# Usage: build-pascal.sh SOURCE_TREE FOLDER
set -eu

tree=$(realpath "$1")/fpcsrc
mkdir -p "$2/units"
folder=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quietly() {
    "$@" >log 2>&1 || { tail -n 20 log >&2 && false; }
}

native() {
    quietly fpc -O1 -Xs "-FU$work" "$@"
}

native "-FE$work" "$tree/compiler/utils/msg2inc.pp"
quietly ./msg2inc "$tree/compiler/msg/errore.msg" msg msg
echo "'$(fpc -iV)'" >version.inc # Debian's own build makes this
native -dmipsel -Sg "-Fi$work" "-Fi$tree/compiler" "-Fu$tree/compiler/mips" "-Fi$tree/compiler/mips" "-Fu$tree/compiler/systems" \
    "-o$folder/ppcmipsel" "$tree/compiler/pp.pas"

rtl=$tree/rtl
packages=$tree/packages
objpas=$packages/rtl-objpas/src
# -Ur keeps the compiler from looking for the units' sources later.
cross() {
    quietly "$folder/ppcmipsel" -n -Tlinux -XPmipsel-linux-gnu- -O2 -Sg -Ur "-FU$folder/units" "-Fu$folder/units" \
        "-Fi$rtl/inc;$rtl/mipsel;$rtl/unix;$rtl/linux;$rtl/linux/mipsel;$rtl/objpas;$rtl/objpas/*;$objpas/inc" \
        "-Fi$packages/rtl-console/src/inc;$packages/rtl-generics/src/inc" \
        "-Fu$rtl/inc;$rtl/unix;$rtl/linux;$rtl/objpas;$rtl/charmaps;$objpas/inc;$objpas/common" \
        "-Fu$packages/rtl-console/src/unix;$packages/rtl-generics/src;$packages/fcl-base/src" "$@"
}

mipsel-linux-gnu-as -32 -mips2 "-I$rtl/linux" -o "$folder/units/prt0.o" "$rtl/linux/mipsel/prt0.as"
cross -Us "$rtl/linux/system.pp"
cross "$rtl/objpas/objpas.pp"
cat >all.pp <<'END'
unit all;
interface
uses fpintres, iso7185, extpas, macpas, strings, dos, getopts, sysutils, classes, math, typinfo, fgl,
    strutils, dateutils, variants, ctypes, unixcp, charset, cpall, fpwidestring, character,
    crt, contnrs, inifiles, generics.collections;
implementation
end.
END
cross all.pp
rm -f "$folder/units/all".*
