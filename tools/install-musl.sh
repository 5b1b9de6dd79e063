#!/bin/sh
# Lays out Debian's musl for MIPS, and the licences that JARs carry. Usage: install-musl.sh PACKAGE-TREE FOLDER
set -eu

rm -rf "$2/musl"
mkdir -p "$2/musl/lib" "$2/licenses"
cp -R "$1/usr/include/mipsel-linux-musl" "$2/musl/include"
cp "$1"/usr/lib/mipsel-linux-musl/*.[ao] "$2/musl/lib"
cp "$1/usr/share/doc/musl-dev/copyright" "$2/licenses/musl"
cp /usr/share/common-licenses/LGPL-2.1 "$2/licenses"
