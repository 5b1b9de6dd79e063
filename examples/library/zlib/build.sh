#!/bin/sh
# Makes zlib.jar in the current folder. Usage: build.sh ZLIB-SOURCE
set -eu
here=$(dirname "$0")

ferry cc --library --class demo.Zlib --header "$1/zlib.h" --annotations "$here/zlib.ferry" --notice "$1/README" \
    -DHAVE_UNISTD_H "$1"/*.c -o zlib.jar
