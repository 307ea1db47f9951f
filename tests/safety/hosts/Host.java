/** Starts a child, lets the JVM handle its own faults, then ends as its argument says. */
public class Host {
    static int recurse() {
        return recurse() + 1;
    }

    public static void main(String[] arguments) throws Exception {
        new ProcessBuilder("echo", "child").inheritIO().start().waitFor();
        try {
            recurse();
        } catch (StackOverflowError error) {
            System.out.println("overflowed");
        }
        if (arguments[0].equals("term")) {
            new ProcessBuilder("sh", "-c", "kill $PPID").start().waitFor();
            Thread.sleep(100000);
        }
        System.exit(3);
    }
}
