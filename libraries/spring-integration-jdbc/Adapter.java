import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Spring Integration's JdbcLockRegistry on PostgreSQL, used as executeLocked uses it: lock, work, unlock. */
public class Adapter {
  final JdbcLockRegistry registry;
  final Duration expireAfter;
  long renewedAt;
  private Lock held;

  Adapter(FencepostBridge.Context context) {
    HikariDataSource database = connect(context);
    DefaultLockRepository repository = new DefaultLockRepository(database);
    repository.setPrefix("fencepost_");
    // An application context would make these three calls.
    repository.setTransactionManager(new JdbcTransactionManager(database));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    expireAfter = Duration.ofMillis(Long.parseLong(context.options.get("ttl-ms")));
    registry = new JdbcLockRegistry(repository, expireAfter);
  }

  /** HikariCP, as in Spring Boot. Its timeouts keep their proportion to the TTL, down to the 250 ms that it allows. */
  private static HikariDataSource connect(FencepostBridge.Context context) {
    double ttlMs = Double.parseDouble(context.options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(context.options.get("base-ttl-ms"));
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl("jdbc:postgresql://" + context.endpoints.get(0) + "/" + context.options.get("database"));
    config.setUsername(context.options.get("user"));
    config.setPassword(context.options.get("password"));
    config.setConnectionTimeout(Math.max(250, (long) (config.getConnectionTimeout() * scale)));
    config.setValidationTimeout(Math.max(250, (long) (config.getValidationTimeout() * scale)));
    // A client makes one call at a time, and dozens of clients share the server's 100 connections.
    config.setMaximumPoolSize(1);
    // The first connection loads so many classes that it can outlast a short timeout, so it is tried again.
    config.setInitializationFailTimeout(20_000);
    HikariDataSource database = new HikariDataSource(config);
    // Clients start together, and two that create the table at once would clash.
    new JdbcTemplate(database).execute("DO $$ BEGIN PERFORM pg_advisory_xact_lock(1); CREATE TABLE IF NOT EXISTS "
        + "fencepost_lock (lock_key CHAR(36), region VARCHAR(100), client_id CHAR(36), created_date TIMESTAMP NOT NULL, "
        + "expired_after TIMESTAMP NOT NULL, PRIMARY KEY (lock_key, region)); END $$");
    return database;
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

    /** It renews between two pieces of work, once a third of expireAfter has passed. */
    public boolean leads(String key, String owner) {
      if (System.nanoTime() - renewedAt < expireAfter.toNanos() / 3) return true;
      renewedAt = System.nanoTime();
      try {
        registry.renewLock(key);
        return true;
      } catch (IllegalStateException refused) {
        return false;
      }
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> context.options.get("renewal").equals("on") ? new Renewing(context) : new Adapter(context));
  }
}
