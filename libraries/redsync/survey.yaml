loss: By reading `Until`
token: No
change: Stop work at `Until`
disclaimer: >
  The README says that the algorithm is a proposal that has not been formally analyzed.
note: >-
  `Lock` refuses a grant with no time left, and go-redis gives up on a reply long before the TTL is over. Work that
  takes more of the TTL has less to spare, and only `Until` says how much.
variants:
  stopping at `Until`: --set renewal=on --set ttl-ms=5000
