#!/bin/sh
# Builds the operator on each of the given releases of controller-runtime, into target/RELEASE. It needs Go.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
for release in ${*:-v0.17.2 v0.17.3}; do
  mkdir -p "$here/target/$release"
  cd "$here/target/$release"
  cp ../../main.go .
  printf 'module operator\ngo 1.21\nrequire sigs.k8s.io/controller-runtime %s\n' "$release" > go.mod
  go mod tidy
  go build
done
