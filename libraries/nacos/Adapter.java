import com.alibaba.nacos.api.exception.NacosException;
import com.alibaba.nacos.api.lock.LockService;
import com.alibaba.nacos.api.lock.NacosLockFactory;
import com.alibaba.nacos.api.lock.model.LockInstance;
import com.alibaba.nacos.client.lock.core.NLockFactory;
import java.util.Properties;

/** The lock of Nacos 3. It never waits, cannot be renewed and gives no signal of loss, so there is no `leads`. */
public class Adapter {
  private final LockService locks;
  private final long expiryTtls;
  private LockInstance held;

  Adapter(FencepostBridge.Context context) throws NacosException {
    Properties properties = new Properties();
    properties.setProperty("serverAddr", context.endpoints.get(0));
    if (context.options.containsKey("password")) {
      properties.setProperty("username", context.options.get("user"));
      properties.setProperty("password", context.options.get("password"));
    }
    locks = NacosLockFactory.createLockService(properties);
    expiryTtls = Long.parseLong(context.options.get("expiry-ttls"));
  }

  public boolean campaign(String key, String owner, long ttlMs) throws NacosException {
    held = null;
    LockInstance lock = NLockFactory.getLock(key, expiryTtls * ttlMs);
    if (locks.lock(lock)) held = lock;
    return held != null;
  }

  public void resign(String key, String owner) throws NacosException {
    if (held != null) locks.unLock(held);
  }

  public static void main(String[] args) throws Exception {
    // The client would otherwise write its logs into the home folder.
    System.setProperty("nacos.logging.default.config.enabled", "false");
    FencepostBridge.serve(Adapter::new);
  }
}
