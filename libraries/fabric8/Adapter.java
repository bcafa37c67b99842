import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** fabric8's LeaderElector on a Lease. Its three periods keep the proportions of its example's 15 s, 10 s and 2 s. */
public class Adapter {
  private final Map<String, String> options;
  private final KubernetesClient client;
  private CompletableFuture<?> election;
  private CompletableFuture<Void> stopped;

  Adapter(FencepostBridge.Context context) {
    options = context.options;
    double ttlMs = Double.parseDouble(options.get("ttl-ms"));
    double scale = ttlMs / Double.parseDouble(options.getOrDefault("base-ttl-ms", "" + ttlMs));
    Config usual = Config.empty();
    ConfigBuilder config = new ConfigBuilder(usual)
        .withRequestTimeout((int) (usual.getRequestTimeout() * scale))
        .withConnectionTimeout((int) (usual.getConnectionTimeout() * scale))
        .withRequestRetryBackoffInterval((int) (usual.getRequestRetryBackoffInterval() * scale))
        .withMasterUrl("https://" + context.endpoints.get(0))
        .withCaCertData(options.get("ca"))
        .withOauthToken(options.get("token").trim());
    if (!options.getOrDefault("request-timeout-ms", "").isEmpty()) config.withRequestTimeout(Integer.parseInt(options.get("request-timeout-ms")));
    if (!options.getOrDefault("request-retries", "").isEmpty()) config.withRequestRetryBackoffLimit(Integer.parseInt(options.get("request-retries")));
    client = new KubernetesClientBuilder().withConfig(config.build()).build();
    // The first request loads so many classes that it can outlast a short lease, or a short timeout.
    for (int attempt = 1; ; attempt++) {
      try {
        client.leases().inNamespace("kube-system").list();
        return;
      } catch (RuntimeException failure) {
        if (attempt == 10) throw failure;
      }
    }
  }

  public FencepostBridge.Grant campaign(String key, String owner, long ttlMs, CompletableFuture<Void> cancelled) {
    // A Lease holds whole seconds.
    Duration lease = Duration.ofSeconds((ttlMs + 999) / 1000);
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> stopped = this.stopped = new CompletableFuture<>();
    election = client
        .leaderElector()
        .withConfig(new LeaderElectionConfigBuilder()
            .withName(key)
            .withLock(new LeaseLock(options.get("namespace"), key, owner))
            .withLeaseDuration(lease)
            .withRenewDeadline(lease.multipliedBy(10).dividedBy(15))
            .withRetryPeriod(lease.multipliedBy(2).dividedBy(15))
            .withReleaseOnCancel(options.get("release-on-cancel").equals("on"))
            .withLeaderCallbacks(new LeaderCallbacks(() -> started.complete(null), () -> stopped.complete(null), leader -> {}))
            .build())
        .build()
        .start();
    CompletableFuture.anyOf(started, cancelled, election).join();
    return started.isDone() ? new FencepostBridge.Grant(null, lease.toMillis()) : null;
  }

  public boolean leads(String key, String owner) {
    return !stopped.isDone();
  }

  public void resign(String key, String owner) {
    election.cancel(true);
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(Adapter::new);
  }
}
