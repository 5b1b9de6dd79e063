#!/bin/sh
# Makes spark.jar in the current folder.
set -eu
here=$(dirname "$0")

ferry cc --library --class demo.Collatz "$here/collatz.c" -o spark.jar
