import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** An elector on Redisson's RLock. That lock belongs to the thread that took it, and a watchdog renews it. */
public class RedissonElector {
  private final RedissonClient redisson;
  private final long watchdogMs;

  RedissonElector(FencepostBridge.Context context) {
    watchdogMs = Long.parseLong(context.options.getOrDefault("ttl-ms", "1000"));
    Config config = new Config().setLockWatchdogTimeout(watchdogMs);
    config.useSingleServer().setAddress("redis://" + context.endpoints.get(0)).setConnectionMinimumIdleSize(2);
    redisson = Redisson.create(config);
  }

  public FencepostBridge.Grant campaign(String key, String owner, long ttlMs) throws InterruptedException {
    redisson.getLock(key).lockInterruptibly();
    return new FencepostBridge.Grant(null, watchdogMs);
  }

  public boolean leads(String key, String owner) {
    return redisson.getLock(key).isHeldByCurrentThread();
  }

  public void resign(String key, String owner) {
    if (leads(key, owner)) redisson.getLock(key).unlock();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(RedissonElector::new);
  }
}
