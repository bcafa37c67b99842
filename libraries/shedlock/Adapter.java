import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** ShedLock's provider for Spring Data Redis, used as @SchedulerLock uses it: lock, run the task, unlock. */
public class Adapter {
  private final LockProvider provider;
  SimpleLock lock;
  Duration lockAtMostFor;
  long extendedAt;

  Adapter(FencepostBridge.Context context) throws ReflectiveOperationException {
    RedisLockProvider.Builder builder = new RedisLockProvider.Builder(connect(context));
    // By reflection, because releases before 6.7.0 lack the method.
    if (context.options.get("safe-update").equals("on")) builder.getClass().getMethod("safeUpdate", boolean.class).invoke(builder, true);
    provider = builder.build();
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

  /** ShedLock never waits. */
  public boolean campaign(String key, String owner, Duration ttl) {
    lock = null;
    lockAtMostFor = ttl;
    extendedAt = System.nanoTime();
    lock = provider.lock(new LockConfiguration(Instant.now(), key, ttl, Duration.ZERO)).orElse(null);
    return lock != null;
  }

  public void resign(String key, String owner) {
    if (lock != null) lock.unlock();
  }

  /** A task that may outlast lockAtMostFor extends its lock, and a refused extension is its only signal of loss. */
  static class Extending extends Adapter {
    Extending(FencepostBridge.Context context) throws ReflectiveOperationException {
      super(context);
    }

    /** It extends between two pieces of work, once a third of lockAtMostFor has passed. */
    public boolean leads(String key, String owner) {
      if (System.nanoTime() - extendedAt < lockAtMostFor.toNanos() / 3) return true;
      extendedAt = System.nanoTime();
      lock = lock.extend(lockAtMostFor, Duration.ZERO).orElse(null);
      return lock != null;
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> "on".equals(context.options.get("renewal")) ? new Extending(context) : new Adapter(context));
  }
}
