import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;
import org.redisson.misc.RedisURI;

/** Redisson's RLock without a lease time, so that its watchdog renews it. The lock belongs to the thread that took it. */
public class Adapter {
  private final RedissonClient redisson;
  private final long watchdogMs;
  private final int entries;
  private final boolean interrupts;
  RLock held;

  Adapter(FencepostBridge.Context context) throws ReflectiveOperationException {
    Map<String, String> options = context.options;
    watchdogMs = Long.parseLong(options.get("ttl-ms"));
    entries = Integer.parseInt(options.get("entries"));
    interrupts = options.get("interrupt").equals("on");
    Config config = new Config().setLockWatchdogTimeout(watchdogMs).setThreads(2).setNettyThreads(2);
    // A lock stores no objects, and the default codec of old releases, such as 3.12, does not load on Java 17.
    config.setCodec(StringCodec.INSTANCE);
    BaseConfig<?> servers = context.endpoints.size() == 1 ? oneServer(config, context) : sentinels(config, context);
    servers.setPassword(options.get("password"));
    // By reflection, because old releases lack the method.
    if (options.containsKey("user")) BaseConfig.class.getMethod("setUsername", String.class).invoke(servers, options.get("user"));
    if (!options.getOrDefault("command-timeout-ms", "").isEmpty()) servers.setTimeout(Integer.parseInt(options.get("command-timeout-ms")));
    if (!options.getOrDefault("retry-attempts", "").isEmpty()) servers.setRetryAttempts(Integer.parseInt(options.get("retry-attempts")));
    redisson = Redisson.create(config);
  }

  private static BaseConfig<?> oneServer(Config config, FencepostBridge.Context context) {
    return config.useSingleServer().setAddress("redis://" + context.endpoints.get(0)).setConnectionMinimumIdleSize(2);
  }

  private static BaseConfig<?> sentinels(Config config, FencepostBridge.Context context) {
    return config
        .useSentinelServers()
        .setMasterName("fencepost")
        .addSentinelAddress(context.endpoints.stream().map(address -> "redis://" + address).toArray(String[]::new))
        .setMasterConnectionMinimumIdleSize(2)
        .setSlaveConnectionMinimumIdleSize(2)
        .setNatMapper(uri -> {
          String route = context.routes.get(uri.getHost() + ":" + uri.getPort());
          return route == null ? uri : new RedisURI("redis://" + route);
        });
  }

  public FencepostBridge.Grant campaign(String key, String owner, long ttlMs, CompletableFuture<Void> cancelled)
      throws InterruptedException {
    held = null;
    RLock lock = redisson.getLock(key);
    if (interrupts) lockUnlessCancelled(lock, cancelled);
    else lock.lock();
    held = lock;
    for (int entry = 1; entry < entries; entry++) lock.lock();
    return new FencepostBridge.Grant(null, watchdogMs);
  }

  private static void lockUnlessCancelled(RLock lock, CompletableFuture<Void> cancelled) throws InterruptedException {
    CompletableFuture<Void> interruption = cancelled.thenRun(Thread.currentThread()::interrupt);
    try {
      lock.lockInterruptibly();
    } finally {
      interruption.cancel(false);
      Thread.interrupted();
    }
  }

  public void resign(String key, String owner) {
    for (int entry = 0; held != null && entry < entries; entry++) held.unlock();
  }

  /** An application that asks before each piece of work. Each question goes to the server. */
  static class Checking extends Adapter {
    Checking(FencepostBridge.Context context) throws ReflectiveOperationException {
      super(context);
    }

    public boolean leads(String key, String owner) {
      return held.isHeldByCurrentThread();
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> context.options.get("check").equals("on") ? new Checking(context) : new Adapter(context));
  }
}
