package sqlrelay.daemons.topology;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Keeps an instance's memory of its servers across restarts. Its methods block.
 *
 * <p>The next version is written over a spare file that was filled beforehand, so a failover needs no free space.
 */
final class RoleFile {
    private static final String VERSION = "1";
    private static final String SERVER = "server.";
    private static final int SPARE_BYTES = 16 << 10;

    private final StateDirectory directory;
    private final Path path;
    private final Path spare;

    RoleFile(StateDirectory directory, String instance) {
        this.directory = directory;
        this.path = directory.file(instance, ".roles");
        this.spare = directory.file(instance, ".roles-spare");
    }

    Path path() {
        return path;
    }

    Map<String, Memory> read() {
        Properties properties = new Properties();
        try (InputStream stream = Files.newInputStream(path)) {
            properties.load(stream);
        } catch (NoSuchFileException nothingYet) {
            return Map.of();
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(e.toString());
        }
        if (!VERSION.equals(properties.getProperty("version", "").strip())) {
            throw unreadable("it is not of version " + VERSION);
        }
        Map<String, Memory> memories = new HashMap<>();
        for (String key : properties.stringPropertyNames()) {
            if (key.startsWith(SERVER)) {
                memories.put(key.substring(SERVER.length()), parse(key, properties.getProperty(key)));
            }
        }
        if (!Integer.toString(memories.size())
                .equals(properties.getProperty("servers", "").strip())) {
            throw unreadable("it doesn't have as many servers as it says");
        }
        return memories;
    }

    void write(Map<String, Memory> memories) throws IOException {
        Properties properties = new Properties();
        properties.setProperty("version", VERSION);
        properties.setProperty("servers", Integer.toString(memories.size()));
        memories.forEach((address, memory) -> properties.setProperty(
                SERVER + address,
                String.join(
                        ",",
                        memory.kind().name().toLowerCase(Locale.ROOT),
                        memory.lineage(),
                        Long.toString(memory.term()))));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        properties.store(text, "Each server's last known role, system identifier and timeline");
        directory.create();
        fillSpare(text.toByteArray());
        Files.move(spare, path, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel folder = FileChannel.open(directory.path())) {
            folder.force(true);
        }
        try {
            fillSpare("\n".repeat(SPARE_BYTES).getBytes(ISO_8859_1));
        } catch (IOException diskFull) {
            // What matters is saved, and the next write will report the trouble if it lasts.
        }
    }

    private void fillSpare(byte[] bytes) throws IOException {
        try (FileChannel file = FileChannel.open(spare, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                file.write(rest);
            }
            file.truncate(bytes.length);
            file.force(true);
        }
    }

    private Memory parse(String key, String value) {
        String[] parts = value.strip().split(",", -1);
        try {
            return new Memory(
                    Memory.Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts[1], Long.parseLong(parts[2]));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw unreadable("the line for " + key + " is damaged");
        }
    }

    private RelayError unreadable(String why) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "can't read " + path + ", which says which server is the primary",
                why,
                "Make sure that no old primary is running, then delete the file.");
    }
}
