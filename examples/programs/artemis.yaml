# An ActiveMQ Artemis broker with a lock coordinator, at its default timings: a session of 18 s and a check every 5 s.
# A copy leads while it listens for clients.
#   examples/programs/artemis/install.sh
#   fencepost run --backend zookeeper --program examples/programs/artemis.yaml
start: exec artemis/broker.sh "$CLIENT_DIR" broker.properties
ttl-ms: 18000
leads: ss --listening --tcp --numeric | grep -q ':61616 '
