#!/bin/sh
# Starts one client. There is a JVM for each, so they are kept small, and each has its own snapshots as on its own machine.
target=$(dirname "$0")/target
exec java -Xmx96m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
  -DJM.SNAPSHOT.PATH="$target/snapshots/$$" -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
  -jar "$target/adapter.jar"
