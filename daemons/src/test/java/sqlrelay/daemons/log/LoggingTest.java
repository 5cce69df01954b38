package sqlrelay.daemons.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LoggingTest {
    private static final Logger LOG = LoggerFactory.getLogger(LoggingTest.class);

    @TempDir
    Path folder;

    @AfterEach
    void restoreTheDefault() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        new Logging().configure(context);
        context.start();
    }

    @Test
    void rotatesAndKeepsFiveOldFiles() throws IOException {
        Path file = start("a%2Fb (1).log", Logging.Format.TEXT);
        for (int i = 0; i < 500; i++) {
            LOG.info("line {}", i);
        }
        Logging.stop();
        assertThat(folder.toFile().list()).hasSize(6).contains("a%2Fb (1).log.5");
        assertThat(Files.readString(file)).endsWith(" INFO  line 499\n").hasSizeLessThan(1100);
    }

    @Test
    void aClientsTextCannotForgeALine() throws IOException {
        Path file = start("text.log", Logging.Format.TEXT);
        LOG.warn("user {}", "x\n2030-01-01 INFO forged");
        Logging.stop();
        assertThat(Files.readAllLines(file)).singleElement().asString().endsWith("user x 2030-01-01 INFO forged");
    }

    @Test
    void jsonHasAFieldForEachValue() throws IOException {
        Path file = start("json.log", Logging.Format.JSON);
        LOG.atWarn().addKeyValue("ms", 12).log("a \"b\"\nc");
        Logging.stop();
        JsonNode event = new ObjectMapper().readTree(Files.readAllLines(file).get(0));
        assertThat(event.get("message").textValue()).isEqualTo("a \"b\"\nc");
        assertThat(event.get("ms").intValue()).isEqualTo(12);
    }

    private Path start(String name, Logging.Format format) {
        Path file = folder.resolve(name);
        Logging.start(new Logging.Options(file, 1000, false, format, Logging.Threshold.INFO));
        return file;
    }
}
