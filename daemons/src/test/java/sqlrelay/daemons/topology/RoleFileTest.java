package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.topology.Memory.Kind;

class RoleFileTest {
    private static final Map<String, Memory> MEMORIES =
            Map.of("::1:5432/d b=é", new Memory(Kind.SUPERSEDED, "7312", 1), "b:5432/", new Memory(Kind.WRITER, "", 0));

    private RoleFile file;
    private String text;

    @BeforeEach
    void write(@TempDir Path folder) throws IOException {
        file = new RoleFile(new StateDirectory(folder.resolve("state")), "a/b");
        assertThat(file.read()).isEmpty();
        file.write(Map.of());
        file.write(MEMORIES);
        text = Files.readString(file.path());
    }

    @Test
    void itReadsTheSameAfterAnEditorHasSavedIt() throws IOException {
        assertThat(file.read()).isEqualTo(MEMORIES);
        Files.writeString(file.path(), "\uFEFF" + text.replace("\n", " \r\n\r\n"));
        assertThat(file.read()).isEqualTo(MEMORIES);
    }

    @Test
    void aFileThatIsCutShortIsNeverTakenForWhole() throws IOException {
        for (int length = 0; length < text.length() - 1; length++) {
            Files.writeString(file.path(), text.substring(0, length));
            assertThatThrownBy(file::read).isInstanceOf(RelayError.class);
        }
    }

    @Test
    void anotherVersionIsRefusedByName() throws IOException {
        Files.writeString(file.path(), text.replace("version=1", "version=2"));
        assertThatThrownBy(file::read).hasMessageContaining(file.path().toString());
    }
}
