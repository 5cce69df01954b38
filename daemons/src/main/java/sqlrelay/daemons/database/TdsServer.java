package sqlrelay.daemons.database;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import sqlrelay.config.ConnectString;

/** A SQL Server or Sybase address, from {@code host=} or from the entry that {@code server=} names. */
record TdsServer(String host, String port, boolean encrypted, boolean verified) {
    static TdsServer find(ConnectString keys, int defaultPort) {
        String port = keys.get("port").orElse(Integer.toString(defaultPort));
        Optional<String> name = keys.get("server");
        if (keys.get("host").isPresent() || name.isEmpty()) {
            return new TdsServer(keys.get("host").orElse("localhost"), port, false, false);
        }
        List<String> folders = Stream.of(keys.get("freetds"), keys.get("sybase"), Optional.of("/etc/freetds"))
                .flatMap(Optional::stream)
                .toList();
        return folders.stream()
                .flatMap(folder -> fromFreeTdsConf(lines(Path.of(folder, "freetds.conf")), name.get(), port)
                        .or(() -> fromInterfaces(lines(Path.of(folder, "interfaces")), name.get()))
                        .stream())
                .findFirst()
                .orElseThrow(() -> DriverTargets.refusal(
                        "no freetds.conf or interfaces file in " + folders + " has the server " + name.get(),
                        "Set sybase= to the file's folder, or give host= and port= instead."));
    }

    static Optional<TdsServer> fromFreeTdsConf(List<String> lines, String name, String defaultPort) {
        Map<String, String> values = new HashMap<>();
        String section = "";
        for (String written : lines) {
            String line = written.replaceFirst("[;#].*", "").strip();
            String[] pair = line.split("\\s*=\\s*", 2);
            if (line.startsWith("[")) {
                section = line;
            } else if (pair.length == 2 && section.equalsIgnoreCase("[" + name + "]")) {
                values.put(pair[0].toLowerCase(Locale.ROOT), pair[1]);
            } else if (pair.length == 2 && section.equalsIgnoreCase("[global]")) {
                values.putIfAbsent(pair[0].toLowerCase(Locale.ROOT), pair[1]);
            }
        }
        boolean encrypted = values.getOrDefault("encryption", "").matches("(?i)require|strict");
        return Optional.ofNullable(values.get("host"))
                .map(host -> new TdsServer(
                        host, values.getOrDefault("port", defaultPort), encrypted, values.containsKey("ca file")));
    }

    /** An entry is its name at the margin, then indented lines such as {@code query tcp ether HOST PORT ssl}. */
    static Optional<TdsServer> fromInterfaces(List<String> lines, String name) {
        boolean inEntry = false;
        for (String line : lines) {
            String[] words = line.strip().split("\\s+", -1);
            if (!line.isBlank() && !Character.isWhitespace(line.charAt(0)) && !line.startsWith("#")) {
                inEntry = words[0].equalsIgnoreCase(name);
            } else if (inEntry && words.length >= 5 && words[0].equals("query")) {
                boolean encrypted = words.length > 5 && words[5].startsWith("ssl");
                return Optional.of(new TdsServer(words[3], words[4], encrypted, false));
            }
        }
        return Optional.empty();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.exists(file)
                    ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                            .replace("\uFEFF", "")
                            .lines()
                            .toList()
                    : List.of();
        } catch (IOException e) {
            throw DriverTargets.refusal("cannot read " + file, "Let the relay's user read it.");
        }
    }
}
