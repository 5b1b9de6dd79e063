#!/bin/sh
# Makes lua.jar in the current folder. Usage: build.sh LUA-SRC-FOLDER [FLAGS]
set -eu
here=$(dirname "$0")

source=$1
shift
for file in "$source"/*.c; do
    case $file in */lua.c | */luac.c) ;; *) set -- "$@" "$file" ;; esac
done
ferry cc --library --class demo.Lua --header "$source/lua.h" --header "$source/lauxlib.h" --header "$source/lualib.h" \
    --annotations "$here/lua.ferry" --notice "$source/lua.h" "$@" -o lua.jar
