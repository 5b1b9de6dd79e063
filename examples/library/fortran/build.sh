#!/bin/sh
# Makes fortran.jar in the current folder.
set -eu
here=$(dirname "$0")

ferry cc --library --class demo.Fit --annotations "$here/fit.ferry" "$here/fit.f90" -o fortran.jar
