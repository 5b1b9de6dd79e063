#!/bin/sh
# Compiles the Java runtime into a JAR that is the same on every build. Usage: build-runtime.sh JAR SOURCE...
set -eu

jar=$1
shift
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

# Inline concatenation keeps invokedynamic, which is slow to start, out of the runtime.
javac -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -XDstringConcat=inline -Xlint:all -Werror \
    -d "$classes" "$@"
mkdir -p "$(dirname "$jar")"
cd "$classes"
echo "Automatic-Module-Name: ferry.runtime" >manifest
find . -name '*.class' | cut -c 3- | LC_ALL=C sort |
    xargs jar --create --file "$jar" --manifest manifest --date 2000-01-01T00:00:00Z
