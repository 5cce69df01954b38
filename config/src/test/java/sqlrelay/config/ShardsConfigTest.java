package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.config.ShardsConfig.Method;
import sqlrelay.config.ShardsConfig.Part;
import sqlrelay.config.ShardsConfig.Table;

class ShardsConfigTest {
    @Test
    void readsNamesAsSqlDoes() {
        ShardsConfig map = load("""
                <table name="Orders" key="ID"/>
                <table name='sales.orders' method="reference"/>
                <table name='"Towns"' key='"Name"' method="list">
                  <part shard="b" values="Bonn, Paris\\, Texas"/><part shard="a"/>
                </table>""");

        assertThat(map.shards()).containsExactly("a", "b");
        assertThat(map.table("public", "orders")).contains(new Table("", "orders", "id", Method.HASH, "", List.of()));
        assertThat(map.table("sales", "orders").map(Table::method)).contains(Method.REFERENCE);
        assertThat(map.table("public", "Towns").orElseThrow().parts())
                .containsExactly(new Part(1, List.of("Bonn", "Paris, Texas")), new Part(0, List.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <table name="t"/>                                                            | needs key
            <table name="t" key="a, b"/>                                                 | one column
            <table name="t u" key="a"/>                                                  | as SQL writes it
            <table name="t" key="a"/><table name="T" key="a"/>                           | listed twice
            <table name="t" key="a" method="reference"/>                                 | has no key
            <table name="t" key="a" method="range"/>                                     | takes <part
            <table name="t" key="a" method="expression"/>                                | go together
            <table name="t" key="a" method="list"><part shard="c"/></table>              | no <shard> has
            <table name="t" key="a" method="range"><part shard="a"/><part shard="b"/></table> | needs from
            <shard instance="a"/>                                                        | once each
            """)
    void namesWhatIsWrong(String tables, String message) {
        assertThatThrownBy(() -> load(tables)).hasMessageContaining(message);
    }

    private static ShardsConfig load(String tables) {
        String member = """
                <instance id="%s" dbase="postgresql">
                  <connections><connection string="db=x;user=u;password=p"/></connections>
                </instance>""";
        InstanceConfig router = ConfigLoader.parse("""
                        <instances>
                        <instance id="all" dbase="router"><users><user user="u" password="p"/></users>
                          <shards><shard instance="a"/><shard instance="b"/>%s</shards>
                        </instance>%s%s</instances>""".formatted(tables, member.formatted("a"), member.formatted("b")))
                .orThrow()
                .instances()
                .get(0);
        return ShardsConfig.of(router.section()).orElseThrow();
    }
}
