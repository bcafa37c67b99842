#!/bin/sh
# broker.sh FOLDER FILE...: runs Artemis's own embedded broker in that folder, with these files of properties.
set -eu
cd "$(dirname "$0")"
folder=$1
shift
mkdir -p "$folder/etc"
cp "$@" "$folder/etc"
export CONNECT_STRING="$(echo $ENDPOINTS | tr ' ' ,)"
exec java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
  -Dorg.slf4j.simpleLogger.showDateTime=true "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX" \
  -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.org.apache.activemq.artemis=info \
  -Dorg.slf4j.simpleLogger.log.org.apache.activemq.artemis.core.server.lock=debug \
  -cp "target/${RELEASE:-2.57.0}/*" org.apache.activemq.artemis.core.server.embedded.Main "$folder"
