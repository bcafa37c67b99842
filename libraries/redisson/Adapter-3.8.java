import java.util.concurrent.CompletableFuture;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.SingleServerConfig;

/** RReadWriteLock of the releases that lack what Adapter.java uses for sentinels and for the semaphore. */
public class Adapter {
  private final RedissonClient redisson;
  private RLock held;

  Adapter(FencepostBridge.Context context) {
    if (context.endpoints.size() > 1) throw new IllegalArgumentException("this release runs only on one server");
    Config config = new Config().setThreads(2).setNettyThreads(2).setCodec(StringCodec.INSTANCE);
    long ttlMs = Long.parseLong(context.options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(context.options.getOrDefault("base-ttl-ms", "" + ttlMs));
    config.setLockWatchdogTimeout(ttlMs);
    SingleServerConfig server = config.useSingleServer();
    server
        .setTimeout((int) (server.getTimeout() * scale))
        .setConnectTimeout((int) (server.getConnectTimeout() * scale))
        .setRetryInterval((int) (server.getRetryInterval() * scale))
        .setAddress("redis://" + context.endpoints.get(0))
        .setPassword(context.options.get("password"))
        .setConnectionMinimumIdleSize(2);
    redisson = Redisson.create(config);
  }

  public void campaign(String key, String owner, long ttlMs, CompletableFuture<Void> ignored, String mode) {
    held = null;
    RReadWriteLock both = redisson.getReadWriteLock(key);
    RLock lock = mode.equals("read") ? both.readLock() : both.writeLock();
    lock.lock();
    held = lock;
  }

  public boolean leads(String key, String owner) {
    return held.isHeldByCurrentThread();
  }

  public void resign(String key, String owner) {
    if (held != null) held.unlock();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
