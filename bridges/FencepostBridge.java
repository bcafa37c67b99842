import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Serves a Java store or elector to {@code fencepost run --adapter-command}. Copy this file; it needs only Java 8.
 *
 * <pre>
 * public static void main(String[] args) throws Exception {
 *   FencepostBridge.serve(context -> new MyStore(context.endpoints.get(0)));
 * }
 * </pre>
 *
 * The store implements no interface of ours. Its public methods are found by the names and parameters that Fencepost's
 * docs/adapters.md lists.
 */
public final class FencepostBridge {
  /** What a store is told when it is made. */
  public static final class Context {
    /** {@code host:port} of every node, this client's own first. Empty without {@code --backend}. */
    public List<String> endpoints;
    /** The {@code host:port} to dial for each address by which the servers know each other. */
    public Map<String, String> routes;
    /** The {@code --set} pairs. */
    public Map<String, String> options;
  }

  public interface Factory {
    Object create(Context context) throws Exception;
  }

  /** An answer of {@code campaign} that also gives the TTL that the store really granted. */
  public static final class Grant {
    private final Object token;
    private final long ttlMs;

    /** {@code token} is {@code null} if the lock has no fencing tokens. */
    public Grant(Object token, long ttlMs) {
      this.token = token;
      this.ttlMs = ttlMs;
    }
  }

  /** Says that an operation did not take effect and never will. Any other exception leaves the outcome unknown. */
  public static class NotApplied extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NotApplied(String message) {
      super(message);
    }
  }

  private static final long VERSION = 1;

  /**
   * Each method with its parameters: s is a string, d a duration, l a listener and c a cancellation. A further string
   * of an elector's method is the mode, "read" or "write".
   */
  private static final String[][] CONTRACT = {
    {"get", "s"}, {"put", "ss"}, {"putIfAbsent", "ss"}, {"tryAcquire", "sss"}, {"delete", "s"}, {"getWithPrefix", "s"},
    {"watch", "sl"}, {"acquire", "ssd"}, {"heartbeat", "ssd"}, {"release", "ss"}, {"close", ""},
    {"campaign", "ssd"}, {"campaign", "ssdc"}, {"campaign", "ssds"}, {"campaign", "ssdcs"},
    {"leads", "ss"}, {"resign", "ss"}, {"resign", "sss"},
  };
  private static final List<String> ELECTOR = Arrays.asList("campaign", "leads", "resign");

  private final PrintStream replies = new PrintStream(new FileOutputStream(FileDescriptor.out));
  private final Map<String, Method> methods = new ConcurrentHashMap<>();
  /** What ends each watch, by the id of the call that began it. */
  private final Map<Object, Object> watches = new ConcurrentHashMap<>();
  /** The cancellation of each open campaign, by the id of that call. */
  private final Map<Object, CompletableFuture<Void>> campaigns = new ConcurrentHashMap<>();
  /** The latest term on each key. Only the reading thread uses it. */
  private final Map<Object, Term> terms = new HashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Factory factory;
  private volatile Object store;

  private FencepostBridge(Factory factory) {
    this.factory = factory;
  }

  /** Answers Fencepost's calls until its input ends, and then ends the JVM. */
  public static void serve(Factory factory) throws IOException {
    // A logger could otherwise write into the middle of a reply.
    System.setOut(System.err);
    // A store whose background thread has died must not go on to pass.
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.err.println("uncaught in thread " + thread.getName() + ": " + error);
      Runtime.getRuntime().halt(1);
    });
    FencepostBridge bridge = new FencepostBridge(factory);
    BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = calls.readLine()) != null; ) {
      bridge.dispatch((Map<?, ?>) new JsonReader(line).value());
    }
    System.exit(0);
  }

  /** Chooses the thread for a call. It never blocks, so that a blocked call holds up no other. */
  private void dispatch(Map<?, ?> call) {
    Object id = call.get("id");
    if (!call.get("fencepost").equals(VERSION)) {
      send("id", id, "error", "this bridge speaks only version " + VERSION);
      return;
    }
    String name = (String) call.get("method");
    Object[] args = ((List<?>) call.get("args")).toArray();
    Term term = ELECTOR.contains(name) ? terms.get(args[0]) : null;
    boolean ofTerm = term != null && term.owner.equals(args[1]) && term.cancellation == null;
    if (name.equals("cancel")) {
      CompletableFuture<Void> cancellation = campaigns.remove(args[0]);
      if (cancellation != null) threads.execute(() -> cancellation.complete(null));
      send("id", id);
    } else if (name.equals("campaign")) {
      if (!ofTerm || !Boolean.TRUE.equals(holdIn(args).get("reentry"))) {
        if (term != null) term.tasks.add(Term.END);
        term = new Term(args[1]);
        terms.put(args[0], term);
        term.start();
      }
      term.resignsDue++;
      term.cancellation = new CompletableFuture<>();
      campaigns.put(id, term.cancellation);
      term.tasks.add(() -> answer(id, name, args));
    } else if (ofTerm) {
      term.tasks.add(() -> answer(id, name, args));
      if (name.equals("resign") && --term.resignsDue == 0) terms.remove(args[0]).tasks.add(Term.END);
    } else {
      threads.execute(() -> answer(id, name, args));
    }
  }

  /** The optional last argument of a campaign or a resign. */
  private static Map<?, ?> holdIn(Object[] args) {
    Object last = args[args.length - 1];
    return last instanceof Map ? (Map<?, ?>) last : Collections.emptyMap();
  }

  private boolean takesMode(String name) {
    Class<?>[] types = methods.get(name).getParameterTypes();
    return types.length > 2 && types[types.length - 1] == String.class;
  }

  /** As many arguments as the method takes, with the mode last if it takes that. */
  private Object[] withMode(String name, Object[] args) {
    Object[] given = Arrays.copyOf(args, methods.get(name).getParameterCount());
    if (takesMode(name)) given[given.length - 1] = "read".equals(holdIn(args).get("mode")) ? "read" : "write";
    return given;
  }

  private void answer(Object id, String name, Object[] args) {
    try {
      send("id", id, "result", perform(id, name, args));
    } catch (Exception thrown) {
      Throwable error = thrown;
      while (error.getCause() != null
          && (error instanceof InvocationTargetException || error instanceof ExecutionException)) {
        error = error.getCause();
      }
      // A missing class or a full heap is a crash, and no answer of the store's.
      if (error instanceof Error) throw (Error) error;
      if (store == null) error.printStackTrace();
      send("id", id, "error", error.toString(), "notApplied", error instanceof NotApplied);
    }
  }

  private Object perform(Object id, String name, Object[] args) throws Exception {
    switch (name) {
      case "start":
        return start((Map<?, ?>) args[0]);
      case "watch":
        Object handle = invoke(name, args[0], listener(id));
        if (handle != null) watches.put(id, handle);
        return null;
      case "unwatch":
        Object ending = watches.remove(args[0]);
        if (ending instanceof AutoCloseable) ((AutoCloseable) ending).close();
        else if (ending instanceof Runnable) ((Runnable) ending).run();
        return null;
      case "acquire":
        return grant(invoke(name, args));
      case "campaign":
        return campaign(id, (Term) Thread.currentThread(), args);
      case "resign":
        return invoke(name, withMode(name, args));
      default:
        return invoke(name, args);
    }
  }

  /** A campaign that takes a cancellation is told through that. Any other is interrupted. */
  private Object campaign(Object id, Term term, Object[] args) throws Exception {
    Method method = methods.get("campaign");
    CompletableFuture<Void> cancellation = term.cancellation;
    Object[] given = withMode("campaign", args);
    if (Arrays.asList(method.getParameterTypes()).contains(CompletableFuture.class)) given[3] = cancellation;
    else cancellation.thenRun(() -> term.interruptCampaign(cancellation));
    try {
      Object answer = invoke("campaign", given);
      return grant(method.getReturnType() == void.class ? Boolean.TRUE : answer);
    } catch (Exception thrown) {
      // Libraries often wrap the InterruptedException in one of their own.
      for (Throwable cause = thrown; cause != null && cancellation.isDone(); cause = cause.getCause()) {
        if (cause instanceof InterruptedException) return null;
      }
      throw thrown;
    } finally {
      campaigns.remove(id);
      term.endCampaign();
    }
  }

  @SuppressWarnings("unchecked")
  private Object start(Map<?, ?> given) throws Exception {
    Context context = new Context();
    context.endpoints = (List<String>) given.get("endpoints");
    context.routes = (Map<String, String>) given.get("routes");
    context.options = (Map<String, String>) given.get("options");
    store = factory.create(context);
    for (Method method : store.getClass().getMethods()) {
      if (method.isBridge()) continue;
      StringBuilder parameters = new StringBuilder();
      for (Class<?> type : method.getParameterTypes()) parameters.append(letterOf(type));
      for (String[] wanted : CONTRACT) {
        if (!method.getName().equals(wanted[0]) || !wanted[1].contentEquals(parameters)) continue;
        // The store's class may be private or anonymous.
        method.setAccessible(true);
        // Of two overloads, the one with more parameters is told more.
        methods.merge(wanted[0], method, (one, other) -> one.getParameterCount() > other.getParameterCount() ? one : other);
      }
    }
    if (!Collections.disjoint(methods.keySet(), ELECTOR)) refuseUnusableElectorMethods();
    Map<String, Object> reply = new HashMap<>();
    reply.put("methods", new ArrayList<>(methods.keySet()));
    boolean modes = methods.containsKey("campaign") && takesMode("campaign");
    reply.put("features", modes ? Arrays.asList("reentry", "modes") : Arrays.asList("reentry"));
    return reply;
  }

  /** Skipping a {@code leads} that was meant to be there would change the verdict. */
  private void refuseUnusableElectorMethods() {
    for (Class<?> type = store.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (!ELECTOR.contains(method.getName()) || methods.containsKey(method.getName())) continue;
        String parameters = "String key, String owner" + (method.getName().equals("campaign") ? ", long ttlMs" : "");
        throw new IllegalArgumentException(method.getName() + " must be public and take (" + parameters + ")");
      }
    }
  }

  private static char letterOf(Class<?> type) {
    if (type == String.class) return 's';
    if (Arrays.asList(long.class, Long.class, int.class, Duration.class).contains(type)) return 'd';
    if (type == CompletableFuture.class) return 'c';
    return type.isInterface() ? 'l' : '?';
  }

  private Object invoke(String name, Object... args) throws Exception {
    Method method = methods.get(name);
    Class<?>[] types = method.getParameterTypes();
    for (int at = 0; at < types.length; at++) {
      if (types[at] == Duration.class) args[at] = Duration.ofMillis((Long) args[at]);
      if (types[at] == int.class) args[at] = Math.toIntExact((Long) args[at]);
    }
    Object result = method.invoke(store, args);
    if (result instanceof Future) result = await((Future<?>) result);
    if (result instanceof Optional) return ((Optional<?>) result).orElse(null);
    if (!(result instanceof OptionalLong)) return result;
    return ((OptionalLong) result).isPresent() ? ((OptionalLong) result).getAsLong() : null;
  }

  private static Object await(Future<?> future) throws Exception {
    try {
      return future.get();
    } catch (InterruptedException interrupted) {
      // A future that can no longer be cancelled has an answer, which may be a win.
      if (future.cancel(true) || !future.isDone()) throw interrupted;
      return future.get();
    }
  }

  /** {@code null} and {@code false} are refusals, {@code true} a grant without a token, and all else its token. */
  private static Object grant(Object answer) {
    if (answer == null || answer.equals(false)) return null;
    Map<String, Object> fields = new LinkedHashMap<>();
    if (answer instanceof Grant) fields.put("ttlMs", ((Grant) answer).ttlMs);
    Object token = answer instanceof Grant ? ((Grant) answer).token : answer.equals(true) ? null : answer;
    // As text, since a reader of JSON rounds numbers from 2^53 up.
    boolean large = token instanceof BigInteger || (token instanceof Long && Math.abs((Long) token) >= 1L << 53);
    if (token != null) fields.put("token", large ? token.toString() : token);
    return fields;
  }

  /** Any interface whose method takes (key, value), or (key, value, deleted) as EventMesh's does. */
  private Object listener(Object watch) {
    Class<?> type = methods.get("watch").getParameterTypes()[1];
    Object identity = new Object();
    InvocationHandler handler = (proxy, method, args) -> {
      if (method.getDeclaringClass() == Object.class) {
        return method.getName().equals("equals") ? proxy == args[0] : method.invoke(identity);
      }
      boolean deleted = args.length > 2 && Boolean.TRUE.equals(args[2]);
      send("watch", watch, "key", args[0], "value", deleted ? null : args[1]);
      return null;
    };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private void send(Object... namesAndValues) {
    Map<Object, Object> message = new LinkedHashMap<>();
    message.put("fencepost", VERSION);
    for (int at = 0; at < namesAndValues.length; at += 2) message.put(namesAndValues[at], namesAndValues[at + 1]);
    // One write, which begins a line even if a logger that holds the old System.out has left one open.
    byte[] line = ("\n" + json(message) + "\n").getBytes(StandardCharsets.US_ASCII);
    replies.write(line, 0, line.length);
  }

  private static String json(Object value) {
    if (value == null || value instanceof Boolean || value instanceof Number) return String.valueOf(value);
    if (value instanceof Map) {
      StringJoiner fields = new StringJoiner(",", "{", "}");
      ((Map<?, ?>) value).forEach((name, field) -> fields.add(json(String.valueOf(name)) + ":" + json(field)));
      return fields.toString();
    }
    if (value instanceof List) {
      StringJoiner items = new StringJoiner(",", "[", "]");
      for (Object item : (List<?>) value) items.add(json(item));
      return items.toString();
    }
    // Its toString() could pass for a stored value, whereas a list is refused as the wrong type.
    if (!(value instanceof CharSequence)) return json(Collections.singletonList(value.getClass().getTypeName()));
    StringBuilder text = new StringBuilder("\"");
    for (char unit : value.toString().toCharArray()) {
      if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') text.append(unit);
      else text.append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
    }
    return text.append('"').toString();
  }

  /** The thread that runs a campaign and then its {@code leads}, re-entries and resigns. Many locks belong to a thread. */
  private static final class Term extends Thread {
    static final Runnable END = () -> {};

    final Object owner;
    final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    /** That of its open campaign, or {@code null} if none is open. */
    volatile CompletableFuture<Void> cancellation;
    int resignsDue;

    Term(Object owner) {
      super("term-" + owner);
      this.owner = owner;
    }

    @Override
    public void run() {
      while (true) {
        try {
          Runnable task = tasks.take();
          if (task == END) return;
          task.run();
        } catch (InterruptedException interrupted) {
          // The adapter left the thread's interrupt flag set. The next task starts without it.
        }
      }
    }

    synchronized void interruptCampaign(CompletableFuture<Void> cancelled) {
      if (cancellation == cancelled) interrupt();
    }

    /** After this no interrupt arrives, so a late cancellation cannot disturb {@code leads} or {@code resign}. */
    synchronized void endCampaign() {
      cancellation = null;
      Thread.interrupted();
    }
  }

  /** Reads JSON as Fencepost writes it: well formed, with no space between tokens, and with whole numbers only. */
  private static final class JsonReader {
    private final String text;
    private int at;

    JsonReader(String text) {
      this.text = text;
    }

    Object value() {
      if (take("null")) return null;
      if (take("true")) return true;
      if (take("false")) return false;
      if (take("\"")) return restOfString();
      if (take("[")) {
        List<Object> items = new ArrayList<>();
        for (; !take("]"); take(",")) items.add(value());
        return items;
      }
      if (take("{")) {
        Map<Object, Object> fields = new LinkedHashMap<>();
        for (; !take("}"); take(",")) {
          Object name = value();
          take(":");
          fields.put(name, value());
        }
        return fields;
      }
      int from = at;
      while (",]}".indexOf(text.charAt(at)) < 0) at++;
      return Long.valueOf(text.substring(from, at));
    }

    private String restOfString() {
      StringBuilder string = new StringBuilder();
      while (!take("\"")) {
        if (take("\\u")) string.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
        else if (take("\\")) string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
        else string.append(text.charAt(at++));
      }
      return string.toString();
    }

    private boolean take(String token) {
      if (!text.startsWith(token, at)) return false;
      at += token.length();
      return true;
    }
  }
}
