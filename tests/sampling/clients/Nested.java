/** Spends its time in a method that another calls. */
public class Nested {
    static int inner(int state) {
        for (int i = 0; i < 10000; i++) state = (state * 1103515245 + i) >>> 3;
        return state;
    }

    static int outer(int state) {
        return inner(state) + 1;
    }

    public static void main(String[] arguments) {
        int state = 1;
        for (int i = 0; i < 60000; i++) state = outer(state);
        System.exit(state < 0 ? 1 : 0);
    }
}
