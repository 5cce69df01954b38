package sqlrelay.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Configurations for tests. Every password in them ends in {@code -secret}. */
public final class Samples {
    public static final String EARLY = read("early.conf");
    public static final String TODAY = read("today.conf");

    private Samples() {}

    /** The smallest working file, with more attributes and content for its instance. */
    public static String instance(String attributes, String content) {
        return """
                <instances><instance id="main" dbase="postgresql" %s>%s
                <connections><connection string="db=d;user=app;password=db-secret"/></connections>
                </instance></instances>""".formatted(attributes, content);
    }

    static InstanceConfig load(String attributes, String content) {
        return ConfigLoader.parse(instance(attributes, content))
                .orThrow()
                .instances()
                .get(0);
    }

    private static String read(String name) {
        try {
            return Files.readString(Path.of("src/test/resources", name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
