package sqlrelay.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Bytes recorded between the original SQL Relay's client and server: the lines of each connection, in order. */
public record Transcript(List<List<Line>> connections) {

    /** Some bytes, as hex digits without spaces, and what they mean. */
    public record Line(boolean fromClient, String hex, String note) {}

    /** By its name, such as {@code 01-connect-select}. */
    public static Transcript named(String name) {
        List<List<Line>> connections = new ArrayList<>();
        try (InputStream file = Transcript.class.getResourceAsStream("transcripts/" + name + ".txt")) {
            String text = new String(Objects.requireNonNull(file, name).readAllBytes(), UTF_8);
            for (String line : text.lines().toList()) {
                if (line.startsWith("=")) {
                    connections.add(new ArrayList<>());
                } else if (line.startsWith("C ") || line.startsWith("S ")) {
                    String[] parts = line.substring(2).split("#", 2);
                    String note = parts.length > 1 ? parts[1].strip() : "";
                    connections
                            .get(connections.size() - 1)
                            .add(new Line(line.startsWith("C"), parts[0].replace(" ", ""), note));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Transcript(connections);
    }
}
