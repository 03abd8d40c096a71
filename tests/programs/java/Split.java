// Splits its CPU time 60/30/10. With `serve`, it does so until its input ends, and answers each line.
import java.util.Scanner;
import java.util.concurrent.locks.LockSupport;

public class Split {
  static volatile int rounds;
  static volatile Object kept;

  static long sixty() {
    long sum = 1;
    for (int i = 0; i < 100_000; i++) sum = sum * 33 ^ i; // hot in sixty
    return sum;
  }

  static long thirty() {
    long sum = 2;
    for (int i = 0; i < 100_000; i++) sum = sum * 35 ^ i; // hot in thirty
    return sum;
  }

  static long ten() {
    long sum = 3;
    for (int i = 0; i < 100_000; i++) sum = sum * 37 ^ i; // hot in ten
    return sum;
  }

  static void round(int scale) {
    Burn.during(6 * scale, Split::sixty);
    Burn.during(3 * scale, Split::thirty);
    Burn.during(scale, Split::ten);
  }

  static void serve() {
    Thread worker = new Thread(() -> {
      for (; ; rounds++) {
        round(5);
        for (int i = 0; i < 100; i++) kept = new long[1000];
      }
    });
    worker.setDaemon(true);
    worker.start();
    while (rounds < 10) LockSupport.parkNanos(10_000_000);
    System.out.println("ready");
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) System.out.println("alive " + rounds);
  }

  public static void main(String[] arguments) {
    if (arguments.length > 0 && arguments[0].equals("serve")) serve();
    else for (int left = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 8; left > 0; left--) round(21);
  }
}
