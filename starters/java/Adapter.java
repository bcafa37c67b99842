import java.io.File;
import java.io.RandomAccessFile;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A starter elector. It locks a file, so it runs with no server.
 *
 * Replace the three methods with calls to your lock library, and connect that to context.endpoints.get(0), a
 * "host:port". Then run it with --backend redis, etcd or whichever store the library uses. With --endpoint, log in with
 * "user" and "password" of context.options.
 */
public class Adapter {
  private final Map<String, RandomAccessFile> files = new ConcurrentHashMap<>();

  /** Blocks until this client leads, or until the thread is interrupted. Returns true or a fencing token. */
  public boolean campaign(String key, String owner, long ttlMs) throws Exception {
    File path = new File(System.getProperty("java.io.tmpdir"), URLEncoder.encode(key, "UTF-8") + ".lock");
    RandomAccessFile file = new RandomAccessFile(path, "rw");
    files.put(key, file);
    while (file.getChannel().tryLock() == null) Thread.sleep(10);
    return true;
  }

  /** What your application would believe now. Delete this method if it never checks. */
  public boolean leads(String key, String owner) {
    return files.containsKey(key);
  }

  /** Called after every campaign, however that ended, and on the same thread. */
  public void resign(String key, String owner) throws Exception {
    RandomAccessFile file = files.remove(key);
    if (file != null) file.close();
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> new Adapter());
  }
}
