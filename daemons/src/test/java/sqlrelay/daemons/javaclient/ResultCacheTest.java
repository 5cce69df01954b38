package sqlrelay.daemons.javaclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.javaclient.Relays.POSTGRESQL;
import static sqlrelay.daemons.javaclient.Relays.column;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.cache.CacheFolder;
import sqlrelay.core.RelayError;

class ResultCacheTest {
    private static final String FIVE = "select n, nullif(n, 2)::text as t from generate_series(1, 5) n";

    private final RelayConnection connection = POSTGRESQL.connect();
    private final RelayCursor cursor = connection.cursor();

    /** It has no relay to ask. */
    private final RelayCursor offline = new RelayConnection(new ConnectionSettings()).cursor();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        offline.close();
        connection.close();
    }

    @Test
    void aResultAppearsInAPrivateFileOnlyWhenItIsWhole() throws Exception {
        Path file = folder.resolve("new/five");
        RelayResult live = cursor.setResultSetBufferSize(2).cacheToFile(file).sendQuery(FIVE);
        assertThat(live.next()).isTrue();
        assertThat(offline.openCachedResultSet(file)).isEmpty();
        live.close();

        RelayResult cached =
                offline.openCachedResultSet(cursor.getCacheFileName()).orElseThrow();
        assertThat(cached.columns()).isEqualTo(live.columns());
        assertThat(cached.buffered().rowCount()).isEqualTo(5);
        assertThat(cached.buffered().getRow(1).isNull(1)).isTrue();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.getParent())))
                .isEqualTo("rwx------");
    }

    @Test
    void aFailedQueryLeavesTheEarlierFile() {
        Path file = folder.resolve("five");
        cursor.cacheToFile(file).sendQuery(FIVE).close();
        assertThatThrownBy(() -> column(cursor.sendQuery("select 1 / (3 - n) from generate_series(1, 5) n")))
                .isInstanceOf(RelayError.class);
        cursor.cacheOff().sendQuery("select 1").close();
        assertThat(column(offline.openCachedResultSet(file).orElseThrow())).hasSize(5);
        assertThat(folder.toFile().list()).containsExactly("five");
    }

    @Test
    void theManagerRemovesExpiredCacheFilesAndNothingElse() throws Exception {
        Path elsewhere = folder.resolve("sub/expired");
        cursor.cacheToFile(folder.resolve("fresh")).sendQuery(FIVE).close();
        cursor.setCacheTtl(Duration.ZERO)
                .cacheToFile(folder.resolve("expired"))
                .sendQuery(FIVE)
                .close();
        cursor.cacheToFile(elsewhere).sendQuery(FIVE).close();
        Files.createSymbolicLink(folder.resolve("link"), elsewhere);
        Path notes = Files.writeString(folder.resolve("notes"), "x".repeat(100));

        assertThat(offline.openCachedResultSet(elsewhere)).isEmpty();
        assertThatThrownBy(() -> cursor.cacheToFile(notes).sendQuery(FIVE)).hasMessageContaining("not a cache file");
        assertThat(CacheFolder.removeExpired(folder)).isEqualTo(1);
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("fresh", "sub", "link", "notes");
        assertThat(elsewhere).exists();
        assertThat(column(cursor.cacheOff().sendQuery("select 1"))).containsExactly("1");
    }

    @Test
    void aDamagedFileIsRefusedOrRead() throws Exception {
        Path file = folder.resolve("five");
        cursor.cacheToFile(file).sendQuery(FIVE).close();
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at++) {
            Files.write(file, Arrays.copyOf(whole, at));
            assertThatThrownBy(() -> offline.openCachedResultSet(file))
                    .hasMessageContaining("could not read the cached result");
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x41;
            Files.write(file, damaged);
            try {
                offline.openCachedResultSet(file).ifPresent(Relays::column);
            } catch (RelayError refused) {
                assertThat(refused).hasMessageContaining("could not read the cached result");
            }
        }
    }

    @Test
    void anotherClientResumesASuspendedTransactionAndFinishesItsFile() {
        Path file = folder.resolve("five");
        connection.begin();
        connection.cursor().sendQuery("create table suspended as " + FIVE);
        int id = cursor.setResultSetBufferSize(2)
                .cacheToFile(file)
                .sendQuery("table suspended")
                .suspendResultSet();
        RelayConnection.SuspendedSession session = connection.suspendSession();
        assertThatThrownBy(() -> offline.openCachedResultSet(file)).hasMessageContaining("could not read");

        try (RelayConnection other = POSTGRESQL.connect()) {
            other.resumeSession(session);
            assertThat(column(other.cursor().resumeCachedResultSet(id, file))).containsExactly("3", "4", "5");
            other.commit();
        }
        assertThat(column(offline.openCachedResultSet(file).orElseThrow())).containsExactly("1", "2", "3", "4", "5");
        assertThat(POSTGRESQL.database().queryLong("select count(*) from suspended"))
                .isEqualTo(5);
    }
}
