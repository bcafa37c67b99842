# Each copy is a data centre with a replicated pair of brokers, and all brokers share the lock of artemis.yaml.
#   examples/programs/artemis/install.sh
#   fencepost run --backend zookeeper --program examples/programs/artemis-pair.yaml --scenario examples/programs/artemis/handovers.yaml
start: |
  NAME=primary ROLE=PRIMARY OWN_PORT=61700 PARTNER_PORT=61701 \
    artemis/broker.sh "$CLIENT_DIR/primary" broker.properties pair.properties &
  # Half a check later, so that the primary gets a free lock.
  sleep 2.5
  NAME=backup ROLE=BACKUP OWN_PORT=61701 PARTNER_PORT=61700 \
    artemis/broker.sh "$CLIENT_DIR/backup" broker.properties pair.properties &
  wait
ttl-ms: 18000
leads: ss --listening --tcp --numeric | grep -q ':61616 '
