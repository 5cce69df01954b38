package sqlrelay.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs commands for their time and peak memory. The folder is for scratch files. */
record TimedProcesses(Path folder, Map<String, String> environment) {
    record Run(double seconds, double megabytes) {}

    Run run(Path output, List<String> command) throws Exception {
        Path peak = folder.resolve("peak");
        List<String> measured = new ArrayList<>(List.of("/usr/bin/time", "-f", "%M", "-o", peak.toString()));
        measured.addAll(command);
        if (Files.isRegularFile(output)) {
            Files.delete(output);
        }
        return new Run(
                time(output, measured), Long.parseLong(Files.readString(peak).strip()) / 1024.0);
    }

    double time(Path output, List<String> command) throws Exception {
        Path errors = folder.resolve("errors");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile());
        builder.environment().putAll(environment);
        long start = System.nanoTime();
        if (builder.start().waitFor() != 0) {
            throw new AssertionError(Files.readString(errors));
        }
        return (System.nanoTime() - start) / 1e9;
    }
}
