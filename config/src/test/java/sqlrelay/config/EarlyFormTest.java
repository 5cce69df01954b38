package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class EarlyFormTest {
    @Test
    void loadsWithItsPrefixItsDoctypeAndItsRepeatedConnectionId() {
        LoadResult result =
                ConfigLoader.load(Path.of("src/test/resources/early.conf")).select(null);

        assertThat(result.warnings()).isEmpty();
        InstanceConfig orders = result.orThrow().instances().get(0);
        assertThat(orders.dbase()).isEqualTo(Dbase.ORACLE);
        assertThat(orders.pool())
                .isEqualTo(new PoolConfig(
                        4, 12, 2, 2, Duration.ofSeconds(30), Duration.ZERO, 0, -1, Duration.ofSeconds(120)));
        assertThat(orders.servers()).extracting(ServerConfig::id).containsExactly("main", "main-2");
        assertThat(orders.servers().get(1).connectString().get("password")).contains("west-secret");
        assertThat(orders.users().get(1).accepts("audit-secret")).isTrue();
        ListenerConfig listener = orders.listeners().get(0);
        assertThat(listener.protocol()).isEqualTo(Protocol.SQLRCLIENT);
        assertThat(listener.port()).hasValue(8100);
        assertThat(listener.socket()).contains(Path.of("/tmp/orders.socket"));
        assertThat(listener.addresses()).containsExactly("127.0.0.1");
        assertThat(orders.section().place(Settings.PORT)).hasToString("src/test/resources/early.conf:7:33");
        assertThat(result.toString()).doesNotContain("-secret");
    }
}
