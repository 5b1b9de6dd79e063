#!/bin/sh
# Makes sqlite.jar in the current folder. Usage: build.sh AMALGAMATION-FOLDER
set -eu
here=$(dirname "$0")

ferry cc --library --class demo.Sqlite --header "$1/sqlite3.h" --annotations "$here/sqlite.ferry" \
    -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_THREADSAFE=0 "$1/sqlite3.c" -o sqlite.jar
