import java.time.Duration;
import java.time.Instant;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * ShedLock's provider for Spring Data Redis. A task that may outlast lockAtMostFor has to extend its lock, and a refused
 * extension is its only signal of loss. KeepAliveLockProvider gives no signal, and refuses a lock of under 30 s.
 */
public class Adapter {
  private final LockProvider provider;
  private SimpleLock lock;
  private Duration lockAtMostFor;
  private long extendedAt;

  Adapter(FencepostBridge.Context context) throws ReflectiveOperationException {
    String[] address = context.endpoints.get(0).split(":");
    LettuceConnectionFactory redis = new LettuceConnectionFactory(address[0], Integer.parseInt(address[1]));
    redis.getStandaloneConfiguration().setUsername(context.options.get("user"));
    redis.getStandaloneConfiguration().setPassword(context.options.get("password"));
    redis.afterPropertiesSet();
    redis.getConnection().ping();
    RedisLockProvider.Builder builder = new RedisLockProvider.Builder(redis);
    // By reflection, because releases before 6.7.0 lack the method.
    if (context.options.get("safe-update").equals("on")) builder.getClass().getMethod("safeUpdate", boolean.class).invoke(builder, true);
    provider = builder.build();
  }

  /** ShedLock never waits. */
  public boolean campaign(String key, String owner, Duration ttl) {
    lock = null;
    lockAtMostFor = ttl;
    extendedAt = System.nanoTime();
    lock = provider.lock(new LockConfiguration(Instant.now(), key, ttl, Duration.ZERO)).orElse(null);
    return lock != null;
  }

  /** The task extends its lock between two pieces of work, once a third of it has passed. */
  public boolean leads(String key, String owner) {
    if (System.nanoTime() - extendedAt < lockAtMostFor.toNanos() / 3) return true;
    extendedAt = System.nanoTime();
    lock = lock.extend(lockAtMostFor, Duration.ZERO).orElse(null);
    return lock != null;
  }

  public void resign(String key, String owner) {
    if (lock != null) lock.unlock();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
