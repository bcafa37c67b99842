# Your program as you deploy it. It gets the store's address in ENDPOINT, and the name of its lock in KEY.
start: exec node scheduler.mjs --redis "$ENDPOINT" --lock "$KEY" --id "$CLIENT"
ttl-ms: 2000 # the lease that the program is set up with
won: became leader # a regular expression, tried on each line that it prints
lost: lost leadership # optional: its exit ends a term too
work: wrote batch # optional: a line that shows work which only a leader may do

# image: node:22-alpine # to run it in a container, as it must on macOS
