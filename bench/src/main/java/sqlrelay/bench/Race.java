package sqlrelay.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/** Gives contenders their turns in rotation, so that the machine's noise falls on all alike, and takes medians. */
final class Race<R> {
    static final int ROUNDS = setting("BENCH_ROUNDS", 5);
    static final int SECONDS = setting("BENCH_SECONDS", 3);

    private final Map<String, Callable<R>> contenders = new LinkedHashMap<>();
    private final Map<String, List<R>> results = new LinkedHashMap<>();

    Race<R> add(String name, Callable<R> turn) {
        contenders.put(name, turn);
        return this;
    }

    Race<R> run() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, Callable<R>> contender : contenders.entrySet()) {
                results.computeIfAbsent(contender.getKey(), name -> new ArrayList<>())
                        .add(contender.getValue().call());
            }
        }
        return this;
    }

    /** NaN for a contender that did not take part. */
    double median(String name, ToDoubleFunction<R> figure) {
        double[] sorted = results.getOrDefault(name, List.of()).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
        return sorted.length == 0 ? Double.NaN : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Whether a case was asked for on the command line; none means all. */
    static boolean isChosen(String[] arguments, String name) {
        return arguments.length == 0 || List.of(arguments).contains(name);
    }

    /** A number from the environment. */
    static int setting(String name, int fallback) {
        return Integer.parseInt(System.getenv().getOrDefault(name, Integer.toString(fallback)));
    }
}
