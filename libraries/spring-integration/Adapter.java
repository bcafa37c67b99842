import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.concurrent.locks.Lock;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;

/** Spring Integration's RedisLockRegistry, used as executeLocked uses it: lock, work, unlock. */
@SuppressWarnings("rawtypes") // The registries are generic only since 7.0.
public class Adapter {
  final LockRegistry registry;
  final long expireAfterMs;
  Lock held;
  long renewedAt;

  Adapter(FencepostBridge.Context context) {
    expireAfterMs = Long.parseLong(context.options.get("ttl-ms"));
    registry = new RedisLockRegistry(connect(context), "locks", expireAfterMs);
  }

  /** One server, or the primary that the sentinels name. Lettuce's timeout of 60 s keeps its proportion to the TTL. */
  private static LettuceConnectionFactory connect(FencepostBridge.Context context) {
    double ttlMs = Double.parseDouble(context.options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(context.options.getOrDefault("base-ttl-ms", "" + ttlMs));
    String[] address = context.endpoints.get(0).split(":");
    RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(address[0], Integer.parseInt(address[1]));
    server.setUsername(context.options.get("user"));
    server.setPassword(context.options.get("password"));
    LettuceConnectionFactory redis = new LettuceConnectionFactory(
        context.endpoints.size() == 1 ? server : new RedisSentinelConfiguration("fencepost", new LinkedHashSet<>(context.endpoints)),
        LettuceClientConfiguration.builder().commandTimeout(Duration.ofMillis((long) (60_000 * scale))).build());
    redis.afterPropertiesSet();
    // The first request loads so many classes that it can outlast a short timeout.
    for (int attempt = 1; ; attempt++) {
      try {
        redis.getConnection().ping();
        return redis;
      } catch (RuntimeException failure) {
        if (attempt == 10) throw failure;
      }
    }
  }

  public void campaign(String key, String owner, long ttlMs) throws InterruptedException {
    held = null;
    Lock lock = registry.obtain(key);
    renewedAt = System.nanoTime();
    lock.lockInterruptibly();
    held = lock;
  }

  public void resign(String key, String owner) {
    if (held != null) held.unlock();
  }

  /** The holder renews its lock, and a refused renewal is its signal of loss. */
  static class Renewing extends Adapter {
    Renewing(FencepostBridge.Context context) {
      super(context);
    }

    /** It renews between two pieces of work, once a third of expireAfter has passed, as the registry's scheduler would. */
    public boolean leads(String key, String owner) {
      if (System.nanoTime() - renewedAt < expireAfterMs * 1_000_000 / 3) return true;
      renewedAt = System.nanoTime();
      return registry instanceof RenewableLockRegistry ? renew(key) : enterAgain();
    }

    private boolean renew(String key) {
      try {
        ((RenewableLockRegistry) registry).renewLock(key);
        return true;
      } catch (IllegalStateException refused) {
        return false;
      }
    }

    /** Before 6.4 there is no renewLock, but entering the lock again restarts its expiry. */
    private boolean enterAgain() {
      if (!held.tryLock()) return false;
      held.unlock();
      return true;
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> "on".equals(context.options.get("renewal")) ? new Renewing(context) : new Adapter(context));
  }
}
