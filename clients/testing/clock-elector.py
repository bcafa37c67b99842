"""An elector that always wins, with its wall time as the token."""
import json
import os
import sys
import time

for line in sys.stdin:
    call = json.loads(line)
    result = None
    if call["method"] == "start":
        print(f"pid {os.getpid()}", flush=True)
        result = {"methods": ["campaign", "resign"]}
    elif call["method"] == "campaign":
        result = {"token": int(1000 * time.time()), "ttlMs": None}
    print(json.dumps({"fencepost": 1, "id": call["id"], "result": result}), flush=True)
