// Programs for the kinds of frame and event that the JVM has. The argument chooses one.
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.Deflater;

public class Shapes {
  static final int[] numbers = new int[1000];

  static long mix(long value) {
    return value / (value % 7 + 9) + value % 1009 * 77_777; // hot in mix
  }

  // It has no safepoint in its loop once it is optimized, and `mix` is inlined into it.
  static long counted() {
    long sum = 1;
    for (int i = 0; i < numbers.length; i++) sum = mix(sum + i); // calls mix
    return sum;
  }

  static long compress() {
    Deflater deflater = new Deflater();
    deflater.setInput(new byte[1 << 20]);
    deflater.finish();
    long size = deflater.deflate(new byte[1 << 16]);
    deflater.end();
    return size;
  }

  // Its first use runs Java code below the JVM's own.
  static class Late {
    static final long ready = prepare();

    static long prepare() {
      Burn.during(200, Shapes::compress);
      return 1;
    }
  }

  static int surprised(int value) {
    if (value < 0) return numbers.hashCode(); // never until the end
    return value * 3;
  }

  static class Base {
    int step() {
      return 1;
    }
  }

  static class Derived extends Base {
    int step() {
      return 2;
    }
  }

  static Base base = new Base();

  static int invalidated(Runnable action) {
    action.run(); // loads a subclass
    return base.step();
  }

  static void deoptimize() {
    Runnable[] actions = {() -> {}, () -> {}, () -> {}, () -> Burn.sink += loadSubclass().hashCode()};
    for (int i = 0; i < 100_000; i++) Burn.sink += surprised(i) + invalidated(actions[i % 3]);
    Burn.sink += surprised(-1) + invalidated(actions[3]);
  }

  static Object loadSubclass() {
    return new Derived();
  }

  static void collect() {
    for (int i = 0; i < 3; i++) System.gc();
    Object[] kept = new Object[16];
    for (int i = 0; i < 100_000; i++) kept[i % 16] = new byte[1000];
    System.out.println(ManagementFactory.getGarbageCollectorMXBeans().stream().filter(each -> !each.getName().contains("Concurrent")).mapToLong(each -> each.getCollectionCount()).sum());
  }

  static long resumed(int depth) {
    if (depth > 0) return resumed(depth - 1) + 1;
    long sum = 0;
    for (int i = 0; i < 30_000; i++) {
      Thread.yield();
      sum += counted();
    }
    return sum;
  }

  static void onVirtualThread() throws Exception {
    ExecutorService executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Burn.sink = executor.submit(() -> resumed(100)).get();
  }

  static void startChild() throws Exception {
    System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments() + " " + new java.util.TreeMap<>(System.getenv()).keySet());
    String java = System.getProperty("java.home") + "/bin/java";
    System.exit(3 + new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Split", "1").inheritIO().start().waitFor());
  }

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "inlined": Burn.during(1000, Shapes::counted); break;
      case "mixed": Burn.sink = Late.ready; break;
      case "deoptimize": deoptimize(); break;
      case "collect": collect(); break;
      case "virtual": onVirtualThread(); break;
      case "child": startChild(); break;
      default: Thread.sleep(300);
    }
  }
}
