package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.log.Logging;

/** How a relay logs. An option that was not given stays null, so that a restart can keep the earlier value. */
final class LogOptions {
    private static final int DEFAULT_MEGABYTES = 10;

    @Option(names = "--log-file", paramLabel = "FILE", description = "Default: ID.log in the state directory.")
    @Nullable
    Path file;

    @Option(names = "--log-format", paramLabel = "FORMAT", description = "text (the default) or json.")
    Logging.@Nullable Format format;

    @Option(names = "--log-level", paramLabel = "LEVEL", description = "debug, info (the default), warn, error or off.")
    Logging.@Nullable Threshold level;

    @Option(
            names = "--log-size",
            paramLabel = "MB",
            description = "Rotate the file at this size, keeping five old ones. Default: " + DEFAULT_MEGABYTES + ".")
    @Nullable
    Integer megabytes;

    /** Throws if a relay could not start with these options. */
    void check() {
        if (megabytes != null && megabytes < 1) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "--log-size is " + megabytes + "; expected 1 or more");
        }
        if (file != null) {
            Logging.requireWritable(file);
        }
    }

    Logging.Options resolve(Path defaultFile, boolean alsoStandardError) {
        check();
        long size = Objects.requireNonNullElse(megabytes, DEFAULT_MEGABYTES);
        return new Logging.Options(
                Objects.requireNonNullElse(file, defaultFile).toAbsolutePath(),
                size << 20,
                alsoStandardError,
                Objects.requireNonNullElse(format, Logging.Format.TEXT),
                Objects.requireNonNullElse(level, Logging.Threshold.INFO));
    }

    List<String> toArguments() {
        List<String> arguments = new ArrayList<>();
        add(arguments, "--log-file", file == null ? null : file.toAbsolutePath());
        add(arguments, "--log-format", format);
        add(arguments, "--log-level", level);
        add(arguments, "--log-size", megabytes);
        return arguments;
    }

    private static void add(List<String> arguments, String option, @Nullable Object value) {
        if (value != null) {
            arguments.add(option + "=" + value);
        }
    }
}
