"""A session's advisory lock in PostgreSQL, through psycopg. It has no TTL, and lasts for as long as the session does."""

import logging
import zlib

import psycopg
from fencepost_bridge import serve


class Elector:
    def __init__(self, context):
        host, port = context.endpoints[0].rsplit(":", 1)
        option = context.options.get
        self.address = dict(host=host, port=port, user=option("user"), password=option("password"), dbname=option("database"))
        self.session = None
        self.held = False

    def campaign(self, key, owner, ttl_ms):
        if self.session is None or self.session.closed:
            # PgBouncer before 1.21 cannot pool prepared statements.
            self.session = psycopg.connect(**self.address, autocommit=True, prepare_threshold=None)
        self.held = self.ask("select pg_try_advisory_lock(%s)", zlib.crc32(key.encode()))
        return self.held

    def resign(self, key, owner):
        held, self.held = self.held, False
        if held and not self.session.closed:
            self.ask("select pg_advisory_unlock(%s)", zlib.crc32(key.encode()))

    def ask(self, query, *values):
        return self.session.execute(query, values).fetchone()[0]


class CheckingElector(Elector):
    def leads(self, key, owner):
        return self.ask("select true")  # It raises if the session has ended, which also ends the term.


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(lambda context: CheckingElector(context) if context.options.get("check") == "on" else Elector(context))
