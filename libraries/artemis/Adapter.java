import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.lockmanager.DistributedLock;
import org.apache.activemq.artemis.lockmanager.DistributedLockManager;
import org.apache.activemq.artemis.lockmanager.UnavailableStateException;
import org.apache.activemq.artemis.lockmanager.zookeeper.CuratorDistributedLockManager;

/** The ZooKeeper lock manager of ActiveMQ Artemis. As in the broker, the holder leads until the lock's listener is called. */
public class Adapter {
  private final DistributedLockManager manager;
  private DistributedLock lock;
  private volatile boolean unavailable;

  Adapter(FencepostBridge.Context context) throws Exception {
    Map<String, String> properties = new HashMap<>();
    properties.put("connect-string", String.join(",", context.endpoints));
    properties.put("session-ms", context.options.get("ttl-ms"));
    properties.put("session-percent", context.options.get("session-percent"));
    double ttlMs = Double.parseDouble(context.options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(context.options.getOrDefault("base-ttl-ms", "" + ttlMs));
    properties.put("connection-ms", String.valueOf(Math.round(8000 * scale)));
    properties.put("retries-ms", String.valueOf(Math.round(1000 * scale)));
    manager = new CuratorDistributedLockManager(properties);
    manager.start();
  }

  public boolean campaign(String key, String owner, long ttlMs, CompletableFuture<Void> cancelled) throws Exception {
    resign(key, owner);
    manager.start();
    lock = manager.getDistributedLock(key);
    lock.addListener(() -> unavailable = true);
    try {
      while (!cancelled.isDone()) {
        if (lock.tryLock(200, TimeUnit.MILLISECONDS)) return true;
      }
      return false;
    } catch (UnavailableStateException failure) {
      unavailable = true;
      throw failure;
    }
  }

  public boolean leads(String key, String owner) {
    return !unavailable;
  }

  /** A manager that has become unavailable stays so until it is stopped and started again. */
  public void resign(String key, String owner) {
    try {
      if (lock != null && !unavailable) lock.unlock();
    } catch (UnavailableStateException failure) {
      unavailable = true;
    }
    if (lock != null) lock.close();
    lock = null;
    if (unavailable) manager.stop();
    unavailable = false;
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
