package sqlrelay.daemons.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.util.Duration;
import ch.qos.logback.core.util.FileSize;
import ch.qos.logback.core.util.FileUtil;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.LoggerFactory;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Sets Logback up. Until {@link #start} is called, warnings go to standard error as text. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final int QUEUED_EVENTS = 8192;

    public enum Format {
        TEXT,
        JSON
    }

    public enum Threshold {
        DEBUG,
        INFO,
        WARN,
        ERROR,
        OFF
    }

    /**
     * Where and how a relay logs.
     *
     * @param maxFileBytes the size at which the file is rotated
     */
    public record Options(Path file, long maxFileBytes, boolean alsoStandardError, Format format, Threshold level) {}

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.WARN);
        root.addAppender(standardError(context, Format.TEXT));
        // Hikari repeats, with a stack trace, what the pool reports in a line.
        context.getLogger("com.zaxxer.hikari").setLevel(Level.ERROR);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    public static void start(Options options) {
        LoggerContext context = context();
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        Appender<ILoggingEvent> file = file(context, options);
        root.detachAndStopAllAppenders();
        root.addAppender(queued(context, file));
        if (options.alsoStandardError()) {
            root.addAppender(queued(context, standardError(context, options.format())));
        }
        setThreshold(options.level());
    }

    /** Makes the file and its folder, as {@link #start} would, without logging to it. */
    public static void requireWritable(Path file) {
        try {
            FileUtil.createMissingParentDirectories(file.toFile());
            Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)
                    .close();
        } catch (IOException e) {
            throw unwritable(file, ConfigFiles.reason(e));
        }
    }

    /** Libraries stay at warnings, since their debug output may hold a login or a value. */
    public static void setThreshold(Threshold threshold) {
        Level level = Level.toLevel(threshold.name());
        context().getLogger("sqlrelay").setLevel(level);
        context().getLogger(Logger.ROOT_LOGGER_NAME).setLevel(level.isGreaterOrEqual(Level.WARN) ? level : Level.WARN);
    }

    /** Writes out what is still queued. */
    public static void stop() {
        context().stop();
    }

    private static LoggerContext context() {
        return (LoggerContext) LoggerFactory.getILoggerFactory();
    }

    private static Appender<ILoggingEvent> standardError(LoggerContext context, Format format) {
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setTarget("System.err");
        return started(console, context, format);
    }

    private static Appender<ILoggingEvent> file(LoggerContext context, Options options) {
        RollingFileAppender<ILoggingEvent> file = new RollingFileAppender<>();
        file.setContext(context);
        file.setFile(options.file().toString());

        NumberedRotation rolling = new NumberedRotation();
        rolling.setContext(context);
        rolling.setParent(file);
        rolling.start();
        file.setRollingPolicy(rolling);

        SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
        trigger.setContext(context);
        trigger.setMaxFileSize(new FileSize(options.maxFileBytes()));
        trigger.setCheckIncrement(Duration.buildByMilliseconds(0));
        trigger.start();
        file.setTriggeringPolicy(trigger);

        if (!started(file, context, options.format()).isStarted()) {
            throw unwritable(options.file(), "");
        }
        return file;
    }

    private static RelayError unwritable(Path file, String why) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "can't write the log file " + file,
                why,
                "Make it writable for this user, or name another with --log-file.");
    }

    private static Appender<ILoggingEvent> started(
            OutputStreamAppender<ILoggingEvent> appender, LoggerContext context, Format format) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setCharset(UTF_8);
        encoder.setLayout(new LineLayout(format));
        encoder.start();
        appender.setContext(context);
        appender.setName(appender.getClass().getSimpleName());
        appender.setEncoder(encoder);
        appender.start();
        return appender;
    }

    /** A slow disk or a full pipe must cost log lines, and never stall an event loop. */
    private static Appender<ILoggingEvent> queued(LoggerContext context, Appender<ILoggingEvent> target) {
        AsyncAppender queue = new AsyncAppender();
        queue.setContext(context);
        queue.setQueueSize(QUEUED_EVENTS);
        queue.setNeverBlock(true);
        queue.setDiscardingThreshold(0);
        queue.addAppender(target);
        queue.start();
        return queue;
    }
}
