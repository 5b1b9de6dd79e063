#!/bin/sh
# Makes jpeg.jar in the current folder, through the library's own build. Usage: build.sh LIBJPEG-TURBO-SOURCE
set -eu

CC="ferry cc" CFLAGS="--libc=musl -O2 -g" cmake -S "$1" -B build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=mips \
    -DCMAKE_BUILD_TYPE=None -DWITH_SIMD=OFF -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF
cmake --build build --target jpeg-static
ferry cc --library --class demo.Jpeg --header build/jconfig.h --header "$1/jpeglib.h" --notice "$1/LICENSE.md" \
    --notice "$1/README.ijg" -Ibuild build/libjpeg.a -o jpeg.jar
