import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.jdbc.core.JdbcTemplate;

/** ShedLock's JdbcTemplateLockProvider on PostgreSQL, used as @SchedulerLock uses it: lock, run the task, unlock. */
public class Adapter {
  private final LockProvider provider;
  SimpleLock lock;
  Duration lockAtMostFor;
  long extendedAt;

  Adapter(FencepostBridge.Context context) {
    provider = new JdbcTemplateLockProvider(JdbcTemplateLockProvider.Configuration.builder()
        .withJdbcTemplate(new JdbcTemplate(connect(context)))
        .withTableName("fencepost_shedlock")
        .usingDbTime()
        // The default is the host's name, which a run's clients share and those of a deployment do not.
        .withLockedByValue(UUID.randomUUID().toString())
        .build());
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
        + "fencepost_shedlock (name TEXT PRIMARY KEY, lock_until TIMESTAMP NOT NULL, locked_at TIMESTAMP NOT NULL, "
        + "locked_by TEXT NOT NULL); END $$");
    return database;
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
    Extending(FencepostBridge.Context context) {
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
