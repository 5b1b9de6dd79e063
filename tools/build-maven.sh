#!/bin/sh
# Lays out the Maven repository in lib/ferry/maven of a build. Usage, from the root: build-maven.sh FOLDER
set -eu

build=$(realpath "$1")
lib=$build/lib/ferry
work=$build/maven-plugin
version=$("$build/bin/ferry" --version)
version=${version#ferry }

# Usage: publish ARTIFACT JAR [MORE-FOR-THE-POM]
publish() {
    base=$lib/maven/ferry/$1/$version/$1-$version
    mkdir -p "$(dirname "$base")"
    cp "$2" "$base.jar"
    echo "<project><modelVersion>4.0.0</modelVersion><groupId>ferry</groupId><artifactId>$1</artifactId>
<version>$version</version>${3:-}</project>" >"$base.pom"
}

if [ ! -e "$work/plugin.jar" ] || [ -n "$(find java/maven-plugin CMakeLists.txt -newer "$work/plugin.jar")" ]; then
    rm -rf "$work"
    mvn --batch-mode --quiet --file java/maven-plugin/pom.xml -Drevision="$version" -Dfolder="$work" package
fi
(cd "$lib" && cmake -E tar cf "$work/tool.jar" --format=zip --mtime=2000-01-01 ferry.jar musl licenses)

rm -rf "$lib/maven"
publish ferry-tool "$work/tool.jar"
publish ferry-maven-plugin "$work/plugin.jar" "<packaging>maven-plugin</packaging><dependencies><dependency>
<groupId>ferry</groupId><artifactId>ferry-tool</artifactId><version>$version</version></dependency></dependencies>"
publish ferry-runtime "$lib/ferry-runtime.jar"
cp "$lib/ferry-runtime-sources.jar" "$base-sources.jar"
for file in "$lib"/maven/ferry/*/*/*; do
    sha1sum <"$file" | cut -d ' ' -f 1 >"$file.sha1"
done
