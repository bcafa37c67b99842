import java.util.concurrent.locks.Lock;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;

/** Spring Integration's RedisLockRegistry. The holder renews its lock, and a refused renewal is its signal of loss. */
@SuppressWarnings("rawtypes") // The registries are generic only since 7.0.
public class Adapter {
  private final LockRegistry registry;
  private final long expireAfterMs;
  private Lock held;
  private long renewedAt;

  Adapter(FencepostBridge.Context context) {
    String[] address = context.endpoints.get(0).split(":");
    LettuceConnectionFactory redis = new LettuceConnectionFactory(address[0], Integer.parseInt(address[1]));
    redis.getStandaloneConfiguration().setUsername(context.options.get("user"));
    redis.getStandaloneConfiguration().setPassword(context.options.get("password"));
    redis.afterPropertiesSet();
    redis.getConnection().ping();
    expireAfterMs = Long.parseLong(context.options.get("ttl-ms"));
    registry = new RedisLockRegistry(redis, "locks", expireAfterMs);
  }

  public void campaign(String key, String owner, long ttlMs) throws InterruptedException {
    held = null;
    Lock lock = registry.obtain(key);
    renewedAt = System.nanoTime();
    lock.lockInterruptibly();
    held = lock;
  }

  /** The holder renews between two pieces of work, once a third of expireAfter has passed, as the registry's scheduler would. */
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

  public void resign(String key, String owner) {
    if (held != null) held.unlock();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
