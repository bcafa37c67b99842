faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
further-faults: [latency, connection-reset, outage, kill+client-cut]
disclaimer: >
  The README says that the algorithm is a proposal that has not been formally analyzed.
