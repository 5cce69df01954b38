package sqlrelay.relayctl.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.PooledByteBufAllocator;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.relayctl.Main;

/** {@code relayctl}, with a thread that reports what the process holds whenever a line arrives. It ends with its input. */
public final class Probe {
    static final String THREADS = "threads ";
    static final String DESCRIPTORS = "descriptors ";
    static final String BUFFERS = "bytes in live buffers";
    static final String DIRECT = "bytes of direct memory";
    static final String HEAP = "bytes of heap";

    /** The stack of a pool's idle worker that will end by itself. */
    private static final Pattern EXPIRING =
            Pattern.compile("\\.poll\\(\\S+ \\S+ThreadPoolExecutor\\.getTask|ForkJoinPool\\.awaitWork");

    private Probe() {}

    public static void main(String[] arguments) {
        Threads.start("probe", Probe::answer);
        Main.main(arguments);
    }

    private static void answer() {
        try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            while (input.readLine() != null) {
                measure().forEach((what, amount) -> System.out.println(amount + " " + what));
                System.out.println();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Map<String, Long> measure() throws IOException {
        Map<String, Long> held = new TreeMap<>();
        // Before the collection, which would close the files that were merely forgotten.
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            descriptors.forEach(descriptor -> held.merge(DESCRIPTORS + kind(descriptor), 1L, Long::sum));
        }
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            if (!EXPIRING.matcher(Arrays.toString(stack)).find()) {
                held.merge(THREADS + thread.getName().replaceAll("\\d+", "N"), 1L, Long::sum);
            }
        });
        System.gc();
        PooledByteBufAllocator allocator = PooledByteBufAllocator.DEFAULT;
        allocator.heapBuffer(1).release(); // Netty reports what was collected unreleased at the next allocation.
        held.put(BUFFERS, allocator.pinnedDirectMemory() + allocator.pinnedHeapMemory());
        long known = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
        // Whether the JVM's count includes Netty's chunks depends on its version.
        held.put(DIRECT, Math.max(allocator.metric().usedDirectMemory(), known));
        held.put(HEAP, Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        return held;
    }

    private static String kind(Path descriptor) {
        try {
            String target = Files.readSymbolicLink(descriptor).toString();
            return target.endsWith(".jar") ? "jar" : target.replaceAll(".*/|\\d+", "");
        } catch (IOException closedMeanwhile) {
            return "fd";
        }
    }
}
