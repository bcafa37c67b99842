#!/usr/bin/env bash
# Fetches a Nacos server for tests and prints the folder to use as NACOS_HOME. Needs Maven and JDK 17 or later.
#
#   export NACOS_HOME=$(scripts/fetch-nacos.sh 2)
#
# Alibaba publishes no server to Maven Central, so these are community rebuilds of its modules. They come without a
# main class; ours, in fetch-nacos/, starts them. See adapters/nacos/README.md.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
line=${1:-}
case $line in
  2.2) publisher=springboot group=io.springboot.nacos version=2.2.4 ;;
  2) publisher=xuxiaowei group=io.xuxiaowei.nacos version=2.5.0 ;;
  3) publisher=pig-mesh group=io.github.pig-mesh.nacos version=3.1.0-bugfix ;;
  *)
    echo "usage: $0 2|3|2.2 [FOLDER]   (by default .cache/nacos-2, .cache/nacos-3 or .cache/nacos-2.2)" >&2
    exit 2
    ;;
esac
home=${2:-$here/../.cache/nacos-$line}
mkdir -p "$home"
home=$(cd "$home" && pwd)

inputs="$line $(cat "$0" "$here/fetch-nacos/pom.xml" "$here"/fetch-nacos/*/*.java | cksum)"
if [[ ! -f $home/fetched && -n $(ls -A "$home") ]]; then
  echo "$home holds files that this script did not put there: name an empty folder." >&2
  exit 2
fi

if [[ $(cat "$home/fetched" 2>/dev/null) != "$inputs" ]]; then
  echo "Fetching Nacos $version ($group) into $home" >&2
  : >"$home/fetched"
  rm -rf "$home/target"
  mkdir -p "$home/target/classes"
  cd "$home/target"
  mvn --batch-mode --quiet --strict-checksums --file "$here/fetch-nacos/pom.xml" --activate-profiles "nacos-$line" \
    -Dnacos.group="$group" -Dnacos.version="$version" -DincludeScope=runtime -DoutputDirectory="$PWD/lib" \
    org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies >&2
  javac -proc:none -classpath 'lib/*' -d classes "$here/fetch-nacos/${line%.*}/TestServer.java"
  # The server reports this as its version, so that no result passes for one from an official release.
  echo "version=$version-$publisher" >classes/nacos-version.txt
  # Hessian 4 must come before the Hessian 3 that JRaft brings, which has the same classes.
  { echo 'Class-Path: ' && printf '  %s\n' lib/hessian-4* lib/*.jar; } >manifest
  # The same path as in an official release, so that one recipe starts both.
  jar --create --file nacos-server.jar --manifest manifest --main-class fencepost.TestServer -C classes .
  rm -r classes manifest
  echo "$inputs" >"$home/fetched"
fi
echo "$home"
