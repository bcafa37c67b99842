import com.alibaba.nacos.api.exception.NacosException;
import java.util.Map;
import java.util.Objects;

/** The example with a bug of its own, which its expectations must not hide. */
public class ReadThenWrite extends NacosMetaStore {
  ReadThenWrite(String address, Map<String, String> options) throws NacosException {
    super(address, options);
  }

  @Override
  public boolean tryAcquire(String key, String expected, String next) throws NacosException {
    if (!Objects.equals(get(key), expected)) return false;
    put(key, next);
    return true;
  }

  public static void main(String[] args) throws Exception {
    FencepostBridge.serve(context -> new ReadThenWrite(context.endpoints.get(0), context.options));
  }
}
