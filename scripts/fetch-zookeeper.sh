#!/usr/bin/env bash
# Fetches Apache's jars of a ZooKeeper release, 3.8 or later, into .cache and prints their folder. Needs Maven.
#
#   fencepost run --backend zookeeper --set zookeeper-home=$(scripts/fetch-zookeeper.sh 3.9.6) …
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
version=${1:-}
if [[ ! $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  echo "usage: $0 VERSION   (such as 3.9.6)" >&2
  exit 2
fi
home=$root/.cache/zookeeper-$version

if [[ ! -d $home/lib ]]; then
  echo "Fetching ZooKeeper $version into $home" >&2
  rm -rf "$home/partial"
  mvn --batch-mode --quiet --strict-checksums --file "$root/scripts/fetch-zookeeper/pom.xml" \
    -Dzookeeper.version="$version" -DincludeScope=runtime -DoutputDirectory="$home/partial" \
    org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies >&2
  mv "$home/partial" "$home/lib"
fi
echo "$home"
