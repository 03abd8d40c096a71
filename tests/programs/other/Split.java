// Splits its CPU time 60/30/10. Each function is kept from being inlined by a flag of the test's.
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

public class Split {
  static final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
  static volatile int sink;

  static int sixty() {
    int sum = 1;
    for (int i = 0; i < 100_000; i++) sum = sum * 33 ^ i;
    return sum;
  }

  static int thirty() {
    int sum = 2;
    for (int i = 0; i < 100_000; i++) sum = sum * 35 ^ i;
    return sum;
  }

  static int ten() {
    int sum = 3;
    for (int i = 0; i < 100_000; i++) sum = sum * 37 ^ i;
    return sum;
  }

  static void burn(int ms) {
    long end = clock.getCurrentThreadCpuTime() + ms * 2_100_000L;
    while (clock.getCurrentThreadCpuTime() < end) sink = ms == 60 ? sixty() : ms == 30 ? thirty() : ten();
  }

  public static void main(String[] arguments) {
    for (int round = 0; round < 10; round++) {
      burn(60);
      burn(30);
      burn(10);
    }
    System.out.println("done");
  }
}
