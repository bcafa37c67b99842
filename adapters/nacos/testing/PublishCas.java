import com.alibaba.nacos.api.NacosFactory;

/** Prints what the Java client answers to one CAS, which it sends over gRPC: ADDRESS DATA_ID CONTENT CAS_MD5. */
public class PublishCas {
  public static void main(String[] args) throws Exception {
    var settings = new java.util.Properties();
    settings.put("serverAddr", args[0]);
    settings.put("namespace", "fencepost");
    var configs = NacosFactory.createConfigService(settings);
    while (!configs.getServerStatus().equals("UP")) Thread.sleep(100);
    System.out.println("answer " + configs.publishConfigCas(args[1], "fencepost", args[2], args[3]));
    Runtime.getRuntime().halt(0);
  }
}
