import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.nacos.api.NacosFactory;
import com.alibaba.nacos.api.config.ConfigService;
import com.alibaba.nacos.api.exception.NacosException;
import com.alibaba.nacos.common.utils.MD5Utils;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** A MetaStore on Nacos's configs, through the official client, with the CAS that Apache EventMesh uses. */
public class NacosMetaStore {
  private static final String GROUP = "fencepost";
  private static final long TIMEOUT_MS = 3000;
  /** Begins every content, since Nacos refuses a blank one. */
  private static final String MARK = "=";

  private final ConfigService configs;

  /** {@code options} are more of the client's properties, such as configRequestTimeout. */
  public NacosMetaStore(String address, Map<String, String> options) throws NacosException {
    var settings = new Properties();
    settings.put("serverAddr", address);
    settings.put("namespace", "fencepost");
    if (options.containsKey("user")) settings.put("username", options.get("user"));
    settings.putAll(options);
    configs = NacosFactory.createConfigService(settings);
    // The client connects on its first call, which takes seconds that should count as start-up.
    get("warm-up");
  }

  public String get(String key) throws NacosException {
    String content = configs.getConfig(dataId(key), GROUP, TIMEOUT_MS);
    return content == null ? null : content.substring(MARK.length());
  }

  public void put(String key, String value) throws NacosException {
    acknowledged(configs.publishConfig(dataId(key), GROUP, MARK + value));
  }

  public boolean putIfAbsent(String key, String value) throws NacosException {
    return tryAcquire(key, null, value);
  }

  /** Nacos compares MD5s. No stored content has that of "", so it stands for an absent key. */
  public boolean tryAcquire(String key, String expected, String next) throws NacosException {
    String casMd5 = MD5Utils.md5Hex(expected == null ? "" : MARK + expected, "UTF-8");
    return configs.publishConfigCas(dataId(key), GROUP, MARK + next, casMd5);
  }

  public boolean delete(String key) throws NacosException {
    return acknowledged(configs.removeConfig(dataId(key), GROUP));
  }

  public void close() throws NacosException {
    configs.shutDown();
  }

  /** The client answers false to a timeout too, when the write may well have happened. */
  private static boolean acknowledged(boolean answer) {
    if (!answer) throw new IllegalStateException("Nacos did not acknowledge the write");
    return true;
  }

  /**
   * A dataId allows few characters. Replacing the others with one that it allows would make keys collide. Letters and
   * digits stay, because Fencepost finds the configs to remove by them.
   */
  private static String dataId(String key) {
    return Pattern.compile("[^a-z0-9]").matcher(key).replaceAll(other -> "." + HexFormat.of().formatHex(other.group().getBytes(UTF_8)) + ".");
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> new NacosMetaStore(context.endpoints.get(0), context.options));
  }
}
