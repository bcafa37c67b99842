# fencepost run --adapter-command "python3 examples/python/adapter.py" --set file=/tmp/store.db
import json
import sqlite3
import sys


class Store:
    """A MetaStore in one SQLite file. Each method is one statement, and so is atomic."""

    def __init__(self, file):
        self.sql = sqlite3.connect(file, timeout=3, isolation_level=None).execute
        self.sql("CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)")

    def get(self, key):
        rows = self.sql("SELECT value FROM meta WHERE key = ?", [key]).fetchall()
        return rows[0][0] if rows else None

    def put(self, key, value):
        self.sql("REPLACE INTO meta VALUES (?, ?)", [key, value])

    def putIfAbsent(self, key, value):
        return self.sql("INSERT OR IGNORE INTO meta VALUES (?, ?)", [key, value]).rowcount == 1

    def tryAcquire(self, key, expected, value):
        if expected is None:
            return self.putIfAbsent(key, value)
        return self.sql("UPDATE meta SET value = ? WHERE key = ? AND value = ?", [value, key, expected]).rowcount == 1

    def delete(self, key):
        return self.sql("DELETE FROM meta WHERE key = ?", [key]).rowcount == 1

    def getWithPrefix(self, prefix):
        return dict(self.sql("SELECT key, value FROM meta WHERE instr(key, ?) = 1", [prefix]))


for line in sys.stdin.buffer:
    call = json.loads(line)
    try:
        if call["method"] == "start":
            store = Store(call["args"][0]["options"]["file"])
            reply = {"result": {"methods": [name for name in vars(Store) if not name.startswith("_")]}}
        else:
            reply = {"result": getattr(store, call["method"])(*call["args"])}
    except sqlite3.Error as error:
        reply = {"error": str(error)}
    print(json.dumps({"fencepost": 1, "id": call["id"], **reply}), flush=True)
