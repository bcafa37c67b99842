import com.alibaba.nacos.api.exception.NacosException;
import com.alibaba.nacos.api.lock.LockService;
import com.alibaba.nacos.api.lock.NacosLockFactory;
import com.alibaba.nacos.api.lock.model.LockInstance;
import com.alibaba.nacos.client.lock.core.NLockFactory;
import java.util.Properties;

/** The lock of Nacos 3. It never waits, cannot be renewed and gives no signal of loss, so there is no `leads`. */
public class Adapter {
  private final LockService locks;
  private LockInstance held;

  Adapter(FencepostBridge.Context context) throws NacosException {
    double ttlMs = Double.parseDouble(context.options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(context.options.getOrDefault("base-ttl-ms", "" + ttlMs));
    Properties properties = new Properties();
    properties.setProperty("lockRequestTimeout", String.valueOf(Math.round(3000 * scale)));
    properties.setProperty("serverAddr", context.endpoints.get(0));
    if (context.options.containsKey("password")) {
      properties.setProperty("username", context.options.get("user"));
      properties.setProperty("password", context.options.get("password"));
    }
    locks = NacosLockFactory.createLockService(properties);
  }

  public boolean campaign(String key, String owner, long ttlMs) throws NacosException {
    held = null;
    LockInstance lock = NLockFactory.getLock(key, ttlMs);
    if (locks.lock(lock)) held = lock;
    return held != null;
  }

  /** The docs' example unlocks after a refusal too, but the server would then free the holder's lock. */
  public void resign(String key, String owner) throws NacosException {
    if (held != null) locks.unLock(held);
  }

  public static void main(String[] args) throws Exception {
    // The client would otherwise write its logs into the home folder.
    System.setProperty("nacos.logging.default.config.enabled", "false");
    FencepostBridge.serve(Adapter::new);
  }
}
