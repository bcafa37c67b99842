import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** An elector whose lock belongs to a thread, and whose key "busy" is never free. "style" says how it is cancelled. */
class ThreadLock {
  private final ThreadLocal<String> held = new ThreadLocal<>();

  FencepostBridge.Grant take(String owner, long ttlMs) {
    if (held.get() != null) throw new IllegalStateException("this thread has served a term before");
    held.set(owner);
    return new FencepostBridge.Grant(Long.MAX_VALUE, 2 * ttlMs);
  }

  public boolean leads(String key, String owner) {
    return owner.equals(held.get()) && !Thread.currentThread().isInterrupted();
  }

  public void resign(String key, String owner) {
    if (!key.equals("busy") && !leads(key, owner)) throw new IllegalMonitorStateException();
  }

  /** Its token is the modes that this thread holds, as digits: 1 for a read and 2 for a write. */
  static class ReadWrite {
    private final ThreadLocal<String> modes = ThreadLocal.withInitial(() -> "");

    public String campaign(String key, String owner, long ttlMs, String mode) throws InterruptedException {
      if (ttlMs == 1) new CountDownLatch(1).await();
      modes.set(modes.get() + (mode.equals("read") ? "1" : "2"));
      return modes.get();
    }

    public void resign(String key, String owner, String mode) {
      modes.set(modes.get().replaceFirst(mode.equals("read") ? "1" : "2", ""));
    }
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> {
      switch (context.options.get("style")) {
        case "interrupt":
          return new ThreadLock() {
            public Object campaign(String key, String owner, long ttlMs) throws InterruptedException {
              if (key.equals("busy")) new CountDownLatch(1).await();
              return take(owner, ttlMs);
            }
          };
        case "future":
          return new ThreadLock() {
            public CompletableFuture<?> campaign(String key, String owner, long ttlMs) {
              return key.equals("busy") ? new CompletableFuture<>() : CompletableFuture.completedFuture(take(owner, ttlMs));
            }
          };
        case "argument":
          return new ThreadLock() {
            public Object campaign(String key, String owner, long ttlMs, CompletableFuture<Void> cancellation) {
              return key.equals("busy") ? cancellation.join() : take(owner, ttlMs);
            }
          };
        case "read-write":
          return new ReadWrite();
        case "void":
          return new ThreadLock() {
            public void campaign(String key, String owner, long ttlMs) {}
          };
        default:
          return new ThreadLock() {
            public void campaign(String key, String owner) {}
          };
      }
    });
  }
}
