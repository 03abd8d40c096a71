// Threads that allocate hard, throw, fault, overflow their stacks, load and unload classes, and come and go. Prints a checksum.
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

public class Stress {
  public static class Plugin implements IntUnaryOperator {
    public int applyAsInt(int value) {
      for (int i = 0; i < 30_000; i++) value = value * 31 + i;
      return value;
    }
  }

  static class Loader extends ClassLoader {
    IntUnaryOperator loadPlugin() {
      try (InputStream file = Stress.class.getResourceAsStream("Stress$Plugin.class")) {
        byte[] code = file.readAllBytes();
        return (IntUnaryOperator) defineClass(null, code, 0, code.length).getConstructor().newInstance();
      } catch (IOException | ReflectiveOperationException error) {
        throw new AssertionError(error);
      }
    }
  }

  static int overflow(int depth) {
    return overflow(depth + 1) + 1;
  }

  static long churn(int seed) {
    Map<Integer, String> kept = new HashMap<>();
    long sum = 0;
    for (int i = 0; i < 12_000; i++) {
      kept.put(i % 5000, "x".repeat(i % 200) + i);
      try {
        if (i % 100 == 1) throw new IllegalStateException("" + i);
        if (i % 10_000 == 2) sum += overflow(0);
        sum += (i % 501 == 0 ? null : kept.get(i % 5000)).length();
      } catch (IllegalStateException error) {
        sum += error.getMessage().length();
      } catch (NullPointerException | StackOverflowError error) {
        sum++;
      }
      if (i % 1000 == 0) sum += new Loader().loadPlugin().applyAsInt(i + seed);
      if (i % 6000 == 0) System.gc();
    }
    return sum;
  }

  public static void main(String[] arguments) throws InterruptedException {
    long[] sums = new long[6];
    for (int first = 0; first < sums.length; first += 3) {
      Thread[] threads = new Thread[3];
      for (int i = 0; i < threads.length; i++) {
        int number = first + i;
        threads[i] = new Thread(null, () -> sums[number] = churn(number), "a worker with the number " + number, 256 << 10);
        threads[i].start();
      }
      for (Thread thread : threads) thread.join();
    }
    System.out.println(Arrays.toString(sums));
  }
}
