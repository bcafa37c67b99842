#!/bin/sh
# Fetches the jars of each of the given releases of Artemis, into target/RELEASE. It needs Maven.
set -eu
cd "$(dirname "$0")"
for release in ${*:-2.55.0 2.57.0}; do
  mvn --batch-mode --quiet dependency:copy-dependencies -Drelease="$release" -DoutputDirectory="target/$release"
done
