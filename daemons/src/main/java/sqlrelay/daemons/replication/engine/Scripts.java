package sqlrelay.daemons.replication.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The longer SQL texts, which lie beside this class. */
final class Scripts {
    private static final Map<String, String> READ = new ConcurrentHashMap<>();

    private Scripts() {}

    static String read(String name) {
        return READ.computeIfAbsent(name, absent -> {
            try (InputStream in = Objects.requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
                return new String(in.readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Each ends at a semicolon that ends its line. */
    static List<String> statements(String name) {
        return List.of(read(name).split(";\\R+"));
    }
}
