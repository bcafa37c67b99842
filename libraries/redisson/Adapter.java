import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;
import org.redisson.misc.RedisURI;

/** Redisson's locks. Each recipe is a class below. */
public class Adapter {
  final Map<String, String> options;
  final RedissonClient redisson;
  final long ttlMs;

  Adapter(FencepostBridge.Context context) throws ReflectiveOperationException {
    options = context.options;
    ttlMs = Long.parseLong(options.get("ttl-ms"));
    Config config = new Config().setLockWatchdogTimeout(ttlMs).setThreads(2).setNettyThreads(2);
    // A lock stores no objects, and the default codec of old releases, such as 3.12, does not load on Java 17.
    config.setCodec(StringCodec.INSTANCE);
    BaseConfig<?> servers = context.endpoints.size() == 1 ? oneServer(config, context) : sentinels(config, context);
    servers.setPassword(options.get("password"));
    // By reflection, because old releases lack the method.
    if (options.containsKey("user")) BaseConfig.class.getMethod("setUsername", String.class).invoke(servers, options.get("user"));
    scaleTimeouts(config, servers, ttlMs / Double.parseDouble(options.getOrDefault("base-ttl-ms", "" + ttlMs)));
    if (!options.getOrDefault("command-timeout-ms", "").isEmpty()) servers.setTimeout(Integer.parseInt(options.get("command-timeout-ms")));
    if (!options.getOrDefault("retry-attempts", "").isEmpty()) servers.setRetryAttempts(Integer.parseInt(options.get("retry-attempts")));
    redisson = connect(config);
  }

  /** The first connection loads so many classes that it can outlast a short timeout. */
  private static RedissonClient connect(Config config) {
    for (int attempt = 1; ; attempt++) {
      try {
        return Redisson.create(config);
      } catch (RuntimeException failure) {
        if (attempt == 5) throw failure;
      }
    }
  }

  private static void scaleTimeouts(Config config, BaseConfig<?> servers, double scale) throws ReflectiveOperationException {
    servers.setTimeout((int) (servers.getTimeout() * scale));
    servers.setConnectTimeout((int) (servers.getConnectTimeout() * scale));
    servers.setPingConnectionInterval((int) (servers.getPingConnectionInterval() * scale));
    try {
      setDelay(servers, "setRetryDelay", 1000 * scale, 2000 * scale);
      setDelay(servers, "setReconnectionDelay", 100 * scale, 10_000 * scale);
    } catch (ClassNotFoundException olderRelease) {
      servers.setRetryInterval((int) (servers.getRetryInterval() * scale));
    }
    try {
      // A WAIT for 0 ms would have no limit.
      Config.class.getMethod("setSlavesSyncTimeout", long.class).invoke(config, (long) Math.ceil(1000 * scale));
    } catch (NoSuchMethodException olderRelease) {
      // Its wait for replicas cannot be set.
    }
  }

  private static void setDelay(BaseConfig<?> servers, String setter, double leastMs, double mostMs) throws ReflectiveOperationException {
    Object delay = Class.forName("org.redisson.config.EqualJitterDelay")
        .getConstructor(Duration.class, Duration.class)
        .newInstance(Duration.ofMillis((long) Math.ceil(leastMs)), Duration.ofMillis((long) Math.ceil(mostMs)));
    BaseConfig.class.getMethod(setter, Class.forName("org.redisson.config.DelayStrategy")).invoke(servers, delay);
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

  boolean interrupts() {
    return options.get("interrupt").equals("on");
  }

  /** With interrupt=on, a cancellation interrupts the wait. */
  <Result> Result await(Callable<Result> wait, CompletableFuture<Void> cancelled) throws Exception {
    if (!interrupts()) return wait.call();
    CompletableFuture<Void> interruption = cancelled.thenRun(Thread.currentThread()::interrupt);
    try {
      return wait.call();
    } finally {
      interruption.cancel(false);
      Thread.interrupted();
    }
  }

  /** RLock, RFencedLock or RReadWriteLock without a lease time, so that the watchdog renews it. It belongs to the thread that took it. */
  static class Lock extends Adapter {
    /** The mode of each entry that the term's thread has not yet left, the latest first. */
    final ThreadLocal<Deque<String>> entries = ThreadLocal.withInitial(ArrayDeque::new);
    /** The resign that follows a failed campaign has nothing to unlock. */
    private boolean failed;

    Lock(FencepostBridge.Context context) throws ReflectiveOperationException {
      super(context);
    }

    boolean isFenced() {
      return "fenced".equals(options.get("recipe"));
    }

    RLock lockOf(String key, String mode) throws ReflectiveOperationException {
      // By reflection, because releases before 3.19.0 lack RFencedLock.
      if (isFenced()) return (RLock) RedissonClient.class.getMethod("getFencedLock", String.class).invoke(redisson, key);
      if (!"read-write".equals(options.get("recipe"))) return redisson.getLock(key);
      RReadWriteLock both = redisson.getReadWriteLock(key);
      return mode.equals("read") ? both.readLock() : both.writeLock();
    }

    public FencepostBridge.Grant campaign(String key, String owner, long asked, CompletableFuture<Void> cancelled, String mode)
        throws Exception {
      failed = true;
      return await(() -> {
        RLock lock = lockOf(key, mode);
        Object token = null;
        if (isFenced()) token = lock.getClass().getMethod("lockAndGetToken").invoke(lock);
        else if (interrupts()) lock.lockInterruptibly();
        else lock.lock();
        failed = false;
        entries.get().push(mode);
        return new FencepostBridge.Grant(token, ttlMs);
      }, cancelled);
    }

    public void resign(String key, String owner, String mode) throws ReflectiveOperationException {
      if (failed) failed = false;
      else if (entries.get().remove(mode)) lockOf(key, mode).unlock();
    }
  }

  /** An application that asks before each piece of work. Each question goes to the server. */
  static class CheckedLock extends Lock {
    CheckedLock(FencepostBridge.Context context) throws ReflectiveOperationException {
      super(context);
    }

    public boolean leads(String key, String owner) throws ReflectiveOperationException {
      return lockOf(key, entries.get().element()).isHeldByCurrentThread();
    }
  }

  /** RPermitExpirableSemaphore has no watchdog. The holder extends its permit, and a refusal is its signal of loss. */
  static class Semaphore extends Adapter {
    private RPermitExpirableSemaphore semaphore;
    private String permit;
    private long extendedAt;

    Semaphore(FencepostBridge.Context context) throws ReflectiveOperationException {
      super(context);
    }

    public FencepostBridge.Grant campaign(String key, String owner, long asked, CompletableFuture<Void> cancelled) throws Exception {
      permit = null;
      semaphore = redisson.getPermitExpirableSemaphore(key);
      semaphore.trySetPermits(Integer.parseInt(options.get("permits")));
      extendedAt = System.nanoTime();
      permit = await(() -> semaphore.acquire(ttlMs, TimeUnit.MILLISECONDS), cancelled);
      return new FencepostBridge.Grant(null, ttlMs);
    }

    /** It extends between two pieces of work, once a third of the lease time has passed. */
    public boolean leads(String key, String owner) {
      if (System.nanoTime() - extendedAt < ttlMs * 1_000_000 / 3) return true;
      extendedAt = System.nanoTime();
      return semaphore.updateLeaseTime(permit, ttlMs, TimeUnit.MILLISECONDS);
    }

    public void resign(String key, String owner) {
      if (permit != null) semaphore.tryRelease(permit);
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> {
      if ("semaphore".equals(context.options.get("recipe"))) return new Semaphore(context);
      return context.options.get("check").equals("on") ? new CheckedLock(context) : new Lock(context);
    });
  }
}
