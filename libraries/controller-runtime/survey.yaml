loss: By a timer
token: No
change: Leave `ReleaseOnCancel` off
note: >-
  It elects with [client-go](#client-go), and sets a request timeout of half the renew deadline. `Start` returns at
  that deadline. `LeaderElectionReleaseOnCancel` is off by default, and by the source it would bring [client-go's bugs
  of releasing](findings/go-client-go.md).
