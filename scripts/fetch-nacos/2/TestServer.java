package fencepost;

import com.alibaba.nacos.core.code.ControllerMethodsCache;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts the Nacos 2.x modules on the class path, without the console. */
@SpringBootApplication(scanBasePackages = "com.alibaba.nacos")
@EnableScheduling
public class TestServer {
  /** Nacos asks for a password only on the routes that are listed here. */
  @Autowired
  void listRoutes(ControllerMethodsCache routes) {
    routes.initClassMethod("com.alibaba.nacos.core.controller");
    routes.initClassMethod("com.alibaba.nacos.config.server.controller");
  }

  public static void main(String[] args) {
    new SpringApplicationBuilder(TestServer.class)
        .properties("server.port=8848", "server.servlet.context-path=/nacos")
        .run(args);
  }
}
