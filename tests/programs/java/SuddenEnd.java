// Ends in the given way after the given milliseconds, while its other threads are busy.
public class SuddenEnd {
  public static void main(String[] arguments) throws InterruptedException {
    for (int i = 0; i < 3; i++) {
      Thread thread = new Thread(() -> {
        while (true) Stress.churn(0);
      });
      thread.setDaemon(true);
      thread.start();
    }
    Thread.sleep(Integer.parseInt(arguments[1]));
    System.out.println("ending");
    if (arguments[0].equals("exit")) System.exit(3);
    if (arguments[0].equals("throw")) throw new IllegalStateException();
  }
}
