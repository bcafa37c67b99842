import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A store for one client, with the various signatures that the bridge accepts. The option "act" makes it misbehave. */
class MapStore {
  interface Listener {
    void onChange(String key, String value, boolean deleted);
  }

  private final TreeMap<String, String> values = new TreeMap<>();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final String act;
  private long token = Long.MAX_VALUE - 1000;

  MapStore(String act) {
    this.act = act;
  }

  public synchronized Optional<Object> get(String key) {
    System.out.println("a logger on standard output");
    if (act.equals("refuse")) throw new FencepostBridge.NotApplied("read-only 键");
    if (act.equals("fail")) throw new IllegalStateException("timed out");
    if (act.equals("bytes")) return Optional.of(new byte[0]);
    if (act.equals("background")) new Thread(() -> Objects.requireNonNull(null, "renewal failed")).start();
    return Optional.ofNullable(values.get(key));
  }

  public synchronized void put(String key, String value) {
    values.put(key, value);
    listeners.forEach(listener -> listener.onChange(key, value, false));
  }

  public CompletableFuture<Boolean> putIfAbsent(String key, String value) {
    return CompletableFuture.supplyAsync(() -> tryAcquire(key, null, value));
  }

  public synchronized boolean tryAcquire(String key, String expected, String next) {
    if (!Objects.equals(values.get(key), expected)) return false;
    put(key, next);
    return true;
  }

  public synchronized boolean delete(String key) {
    String old = values.remove(key);
    if (old != null) listeners.forEach(listener -> listener.onChange(key, old, true));
    return old != null;
  }

  public synchronized Map<String, String> getWithPrefix(String prefix) {
    return new TreeMap<>(values.subMap(prefix, prefix + Character.MAX_VALUE));
  }

  public Runnable watch(String prefix, Listener listener) {
    Listener filtered = (key, value, deleted) -> {
      if (key.startsWith(prefix)) listener.onChange(key, value, deleted);
    };
    listeners.add(filtered);
    return () -> listeners.remove(filtered);
  }

  public synchronized Long acquire(String key, String owner, Duration ttl) {
    return values.putIfAbsent(key, owner + " " + ttl) == null ? token++ : null;
  }

  public synchronized boolean heartbeat(String key, String owner, int ttlMs) {
    return (owner + " " + Duration.ofMillis(ttlMs)).equals(values.get(key));
  }

  public synchronized void release(String key, String owner) {
    values.remove(key);
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> new MapStore(context.options.getOrDefault("act", "")));
  }
}
