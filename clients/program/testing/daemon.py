"""A daemon with a lease in Redis, which knows nothing of Fencepost. It never flushes its output. Its arguments are flaws."""
import os, signal, socket, sys, threading, time, uuid

flaws = set(sys.argv[1:])
ttl = int(os.environ["TTL_MS"]) / 1000
lock = ("fixed" if "one-lock" in flaws else os.environ["KEY"]) + ("-v2" if "renames" in flaws else "")
host, port = os.environ["ENDPOINT"].split(":")
owner = uuid.uuid4().hex
take = "return (redis.call('get', KEYS[1]) or ARGV[1]) == ARGV[1] and redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2]) and 1 or 0"
release = "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0"
is_standby = "standby" in flaws and int(os.environ["CLIENT"][1:]) % 3 == 1
leads_until, stopping = 0, threading.Event()
signal.signal(signal.SIGTERM, signal.SIG_IGN if "deaf" in flaws else lambda *_: stopping.set())
# Every copy has the same port.
health = socket.create_server(("", 8080))


def run(script):
    words = ["EVAL", script, "1", lock, owner, os.environ["TTL_MS"]]
    try:
        with socket.create_connection((host, int(port)), ttl / 4) as server:
            server.sendall(("*%d\r\n" % len(words) + "".join("$%d\r\n%s\r\n" % (len(word), word) for word in words)).encode())
            return {b":1\r\n": True, b":0\r\n": False}.get(server.recv(100))
    except OSError:
        return None


def renew():
    global leads_until
    while not stopping.is_set():
        asked_at = time.monotonic()
        held = run("return 0" if is_standby else take)
        if held is not None:
            leads_until = asked_at + 0.7 * ttl if held else 0
        stopping.wait(ttl / 8)


renewer = threading.Thread(target=renew)
renewer.start()
leading, works_until = False, 0
while not stopping.is_set():
    now = time.monotonic()
    if leading != (now < leads_until):
        leading = not leading
        print("became leader" if leading else "lost leadership")
        works_until = now + ttl if "works-on" in flaws and not leading else 0
    if leading or now < works_until:
        print("wrote batch")
    time.sleep(ttl / 40)
renewer.join()
run(release)
if leading:
    print("lost leadership")
