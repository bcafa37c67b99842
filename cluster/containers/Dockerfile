# The sidecar of a node. Any image will do that has sh, cat, chmod, cp, mkdir, rm and nft.
ARG BASE=alpine:3.22.1
FROM $BASE
RUN apk add --no-cache nftables
