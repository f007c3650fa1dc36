#!/bin/sh
# Fetches Apache Kafka's jars into .cache, and prints their folder. It needs Maven and Java 17.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
target="$here/../../../.cache/kafka-$(cksum <"$here/pom.xml" | cut -d' ' -f1)"
if [ ! -d "$target" ]; then
  mkdir -p "$target.$$"
  trap 'rm -rf "$target.$$"' EXIT
  mvn --batch-mode --quiet --file "$here/pom.xml" -DoutputDirectory="$target.$$" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  [ -d "$target" ] || mv "$target.$$" "$target"
fi
cd "$target" && pwd
