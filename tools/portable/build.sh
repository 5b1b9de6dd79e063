#!/bin/sh
# Builds ferry.jar with the native build in a folder. Usage, from the root: build.sh FOLDER
set -eu

native=$(realpath "$1")
debian() { python3 -m tests.support.debian "$@"; }

if [ ! -e "$native/portable/build.ninja" ]; then
    elf=$(debian mipsel libelf-dev)
    dw=$(debian mipsel libdw-dev)
    zlib=$(debian mipsel zlib1g-dev)
    libzip=$(debian source libzip)
    version=$("$native/bin/ferry" --version)
    cmake --log-level=WARNING -Wno-dev -G Ninja -S tools/portable -B "$native/portable" \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=mips -DCMAKE_C_COMPILER="$native/bin/ferry;cc" \
        -DNATIVE="$native" -DVERSION="${version#ferry }" -DELF="$elf" -DDW="$dw" -DZLIB="$zlib" -DLIBZIP="$libzip"
fi
cmake --build "$native/portable"
