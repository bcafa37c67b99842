# The sidecar of a node. Any image will do that has sh, cat, chmod, cp, mkdir, rm and nft.
FROM alpine:3.22.1
RUN apk add --no-cache nftables
