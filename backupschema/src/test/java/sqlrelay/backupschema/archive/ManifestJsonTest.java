package sqlrelay.backupschema.archive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

class ManifestJsonTest {
    @Property(tries = 300, seed = "1")
    void aChangedByteGivesTheSameManifestOrAnError(@ForAll String name, @ForAll int place, @ForAll byte value)
            throws IOException {
        Table table =
                new Table(name, "", name, List.of(new Field(name, "", ValueType.TEXT, 0, 0, "", List.of())), List.of());
        Manifest.Contents contents = new Manifest.Contents(table, 1, new Manifest.StoredFile("", 0, ""));
        Manifest manifest = new Manifest("sqlite", "", "", List.of(), List.of(contents), List.of(), List.of(name));
        byte[] stored = ManifestJson.write(manifest);
        assertThat(ManifestJson.read(stored)).isEqualTo(manifest);
        assertThat(BackupWriter.stem(1, name)).matches("0001-\\w{0,60}");

        stored[Math.floorMod(place, stored.length)] = value;
        try {
            assertThat(ManifestJson.read(stored)).isEqualTo(manifest);
        } catch (RelayError refusal) {
            assertThat(refusal.hint()).isNotEmpty();
        }
    }
}
