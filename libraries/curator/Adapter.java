import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's LeaderLatch, with the default policy: a leader steps down as soon as its connection is suspended. */
public class Adapter {
  private final CuratorFramework client;
  private LeaderLatch latch;
  private String latchKey;
  /** A latch can win again by itself, so a loss is remembered until the next campaign. */
  private final AtomicBoolean lost = new AtomicBoolean();

  Adapter(FencepostBridge.Context context) throws InterruptedException {
    int sessionMs = Integer.parseInt(context.options.get("ttl-ms"));
    CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder();
    String login = context.options.getOrDefault("user", "") + ":" + context.options.get("password");
    if (context.options.containsKey("password")) builder.authorization("digest", login.getBytes(StandardCharsets.UTF_8));
    client = builder
        .ensembleProvider(new FixedEnsembleProvider(String.join(",", context.endpoints), false) {
          // Curator would take the servers' own addresses from their configuration, and bypass the proxy.
          public void setConnectionString(String addresses) {}
        })
        .sessionTimeoutMs(sessionMs)
        .connectionTimeoutMs(sessionMs)
        .retryPolicy(new ExponentialBackoffRetry(1000, 3))
        .build();
    client.start();
    client.blockUntilConnected();
  }

  /** A client that has not resigned keeps its latch, and waits for it to lead again. */
  public void campaign(String key, String owner, long ttlMs) throws Exception {
    if (!key.equals(latchKey)) {
      resign(latchKey, owner);
      latch = new LeaderLatch(client, "/" + key, owner);
      latchKey = key;
      latch.addListener(new LeaderLatchListener() {
        public void isLeader() {}

        public void notLeader() {
          lost.set(true);
        }
      });
      latch.start();
    }
    latch.await();
    lost.set(false);
  }

  public boolean leads(String key, String owner) {
    return latch.hasLeadership() && !lost.get();
  }

  public void resign(String key, String owner) throws IOException {
    if (latchKey == null) return;
    latchKey = null;
    latch.close();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
