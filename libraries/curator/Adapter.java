import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's recipes, each a class below. With the default policy, a holder steps down as soon as its connection is suspended. */
public class Adapter {
  final Map<String, String> options;
  final CuratorFramework client;
  /** A connection can come back, and a latch can win again by itself, so a loss is remembered until the next term. */
  volatile boolean lost;

  Adapter(FencepostBridge.Context context) throws InterruptedException {
    options = context.options;
    int sessionMs = Integer.parseInt(options.get("ttl-ms"));
    double scale = sessionMs / Double.parseDouble(options.getOrDefault("base-ttl-ms", "" + sessionMs));
    CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder();
    String connectionMs = options.getOrDefault("connection-timeout-ms", "");
    String login = options.getOrDefault("user", "") + ":" + options.get("password");
    if (options.containsKey("password")) builder.authorization("digest", login.getBytes(StandardCharsets.UTF_8));
    client = builder
        // From version 3 on, Curator would take the servers' own addresses from their configuration, and bypass the proxy.
        .ensembleProvider(new FixedEnsembleProvider(String.join(",", context.endpoints)) {
          public void setConnectionString(String addresses) {}

          public boolean updateServerListEnabled() {
            return false;
          }
        })
        .sessionTimeoutMs(sessionMs)
        .connectionTimeoutMs(connectionMs.isEmpty() ? (int) (builder.getConnectionTimeoutMs() * scale) : Integer.parseInt(connectionMs))
        .retryPolicy(new ExponentialBackoffRetry((int) (1000 * scale), 3))
        .build();
    client.start();
    client.blockUntilConnected();
  }

  static class Latch extends Adapter {
    private LeaderLatch latch;
    private String latchKey;

    Latch(FencepostBridge.Context context) throws InterruptedException {
      super(context);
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
            lost = true;
          }
        });
        latch.start();
      }
      latch.await();
      lost = false;
    }

    public boolean leads(String key, String owner) {
      return latch.hasLeadership() && !lost;
    }

    public void resign(String key, String owner) throws IOException {
      if (latchKey == null) return;
      latchKey = null;
      latch.close();
    }
  }

  /** The locks give no signal of loss. As their docs recommend, a listener watches for SUSPENDED and LOST. */
  static class Listening extends Adapter {
    private boolean connected = true;

    Listening(FencepostBridge.Context context) throws InterruptedException {
      super(context);
      client.getConnectionStateListenable().addListener((source, state) -> changeState(state.isConnected()));
    }

    private synchronized void changeState(boolean isConnected) {
      connected = isConnected;
      lost |= !connected;
    }

    /** A waiter rides out a lost connection, so only what happens from now on counts. */
    synchronized void beginTerm() {
      lost = !connected;
    }

    public boolean leads(String key, String owner) {
      return !lost;
    }
  }

  /** InterProcessMutex or InterProcessReadWriteLock. Each belongs to the thread that took it, which may enter it again. */
  static class Lock extends Listening {
    private Thread term;
    private InterProcessMutex read;
    private InterProcessMutex write;
    /** The resign that follows a failed campaign has nothing to release. */
    private boolean failed;

    Lock(FencepostBridge.Context context) throws InterruptedException {
      super(context);
    }

    public void campaign(String key, String owner, long ttlMs, String mode) throws Exception {
      boolean first = term != Thread.currentThread();
      term = Thread.currentThread();
      if (first && !"read-write".equals(options.get("recipe"))) {
        write = new InterProcessMutex(client, "/" + key);
      } else if (first) {
        InterProcessReadWriteLock both = new InterProcessReadWriteLock(client, "/" + key);
        read = both.readLock();
        write = both.writeLock();
      }
      failed = true;
      (mode.equals("read") ? read : write).acquire();
      failed = false;
      if (first) beginTerm();
    }

    public void resign(String key, String owner, String mode) throws Exception {
      if (failed) failed = false;
      else (mode.equals("read") ? read : write).release();
    }
  }

  static class Semaphore extends Listening {
    private Lease lease;

    Semaphore(FencepostBridge.Context context) throws InterruptedException {
      super(context);
    }

    public void campaign(String key, String owner, long ttlMs) throws Exception {
      lease = null;
      lease = new InterProcessSemaphoreV2(client, "/" + key, Integer.parseInt(options.get("permits"))).acquire();
      beginTerm();
    }

    public void resign(String key, String owner) throws IOException {
      if (lease != null) lease.close();
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> {
      String recipe = context.options.getOrDefault("recipe", "mutex");
      if (recipe.equals("latch")) return new Latch(context);
      return recipe.equals("semaphore") ? new Semaphore(context) : new Lock(context);
    });
  }
}
