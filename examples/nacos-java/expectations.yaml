# What Nacos and its official Java client do, whatever the adapter. Anything else fails the gate.
accept:
  - workload: contract
    fault: none
    guarantee: fresh-reads
    anomaly: stale-read
    reason: getConfig reads the server's cache, which is filled a moment after each write.

  - workload: contract
    fault: none
    guarantee: delete-result
    anomaly: wrong-delete-result
    reason: removeConfig answers true whether or not the config existed.

  - workload: contract
    fault: none
    guarantee: cas-after-delete
    anomaly: cas-on-absent-key
    reason: Nacos inserts an absent config whatever casMd5 says.

  - workload: contract
    fault: none
    guarantee: one-creator
    anomaly: two-winners
    reason: With embedded storage, the loser of two concurrent creates is told that it won.

  - workload: contract
    fault: none
    guarantee: one-cas-winner
    anomaly: two-winners
    reason: The same, where a CAS expects an absent key.

  - workload: cas
    fault: [none, lost-reply, client-pause]
    guarantee: linearizable
    anomaly: [stale-read, two-cas-winners, lost-write, no-order]
    reason: Cached reads, concurrent creates and CASes on deleted keys, as in the contract.

  - workload: cas
    fault: [none, lost-reply, client-pause]
    guarantee: linearizable
    anomaly: [false-mismatch, failed-write-read]
    reason: publishConfigCas answers false to a timeout or a lost connection, whether or not it took effect.

  - workload: ownership
    fault: [none, lost-reply, client-pause]
    guarantee: exclusive-grants
    anomaly: two-owners
    reason: The first lease of a key is a create, which two clients can both win.

  - workload: ownership
    fault: [none, lost-reply, client-pause]
    guarantee: rising-tokens
    anomaly: shared-token
    reason: Both winners of that create take the token 1.
