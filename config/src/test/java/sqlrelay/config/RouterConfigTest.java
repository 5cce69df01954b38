package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterConfigTest {
    private static final String ALL_TO_A =
            "<routers><router module='regex' connectionid='a'><pattern pattern='.*'/></router></routers>";

    private static LoadResult parse(String router) {
        return ConfigLoader.parse("""
                <instances>
                <instance id='r' dbase='router' port='9100'><users><user user='u' password='p'/></users>
                %s
                </instance>
                <instance id='a' dbase='postgresql' enabled='no'><connections><connection string='db=a;user=x'/></connections></instance>
                <instance id='b' dbase='mysql' port='9101' socket='/tmp/b.sock'><connections><connection string='db=b;user=x;password=y'/></connections></instance>
                </instances>""".formatted(router));
    }

    private static String connection(String string) {
        return "<connections><connection connectionid='a' string='" + string + "'/></connections>";
    }

    @Test
    void aRouterBringsItsMembersWhichOpenNoPortOfTheirOwn() {
        assertThat(parse(connection("instance=a") + ALL_TO_A).warnings()).isEmpty();
        RelayConfig chosen =
                parse(connection("instance=a") + ALL_TO_A).select("r").orThrow();
        assertThat(chosen.instances()).extracting(InstanceConfig::id).containsExactly("r", "a");
        assertThat(chosen.instances().get(1).listeners()).isEmpty();
        assertThat(chosen.instances().get(0).dialect()).isEqualTo(Dbase.POSTGRESQL);
    }

    @ParameterizedTest
    @CsvSource({"socket=/tmp/b.sock;user=x;password=y", "server=localhost;port=9101"})
    void theOriginalNamesAMemberByItsSocketOrPort(String string) {
        InstanceConfig router =
                parse(connection(string) + ALL_TO_A).orThrow().instances().get(0);
        assertThat(router.members().get(0).instance().id()).isEqualTo("b");
        assertThat(router.dialect()).isEqualTo(Dbase.MYSQL);
    }

    @Test
    void theOlderSpellingGivesConnectionsAndRules() {
        InstanceConfig router = parse("""
                        <router>
                          <filter><query pattern='^drop'/></filter>
                          <route host='' port='' socket='/tmp/b.sock' user='x' password='y'><query pattern='.*'/></route>
                        </router>""").orThrow().instances().get(0);
        assertThat(RouterRules.of(router)).extracting(RouterRules.Rule::member).containsExactly("", "route-0");
        assertThat(router.members().get(0).user()).isEqualTo("x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            instance=r|its own member: r -> r
            instance=aa|there is no instance "aa"
            server=elsewhere;port=9101|no instance in this configuration has that socket or port
            instance=a;user=x;password=wrong|has no user "x" with that password
            """)
    void aMemberThatCannotBeFoundIsRefusedWithItsLine(String string, String message) {
        assertThat(parse(connection(string) + ALL_TO_A).errors())
                .singleElement()
                .asString()
                .startsWith("sqlrelay.conf:3:")
                .contains(message)
                .doesNotContain("wrong");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``|nothing to route by
            <router module='regex' connectionid='z'><pattern pattern='x'/></router>|there is no connection "z"
            <router module='regex' connectionid='a'><pattern pattern='('/></router>|regular expression
            <router module='userlist' connectionid='a'><pattern pattern='x'/></router>|a userlist router lists <user>
            <router module='clientiplist' connectionid='a'><client ip='10.1.*'/></router>|four octets
            <router module='usedatabase' connectionid='a'/>|not implemented
            """)
    void aRuleThatWouldMisrouteIsRefused(String rule, String message) {
        assertThat(parse(connection("instance=a") + "<routers>" + rule + "</routers>")
                        .errors())
                .singleElement()
                .asString()
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource({"192.168.7.50:4000,true", "192.168.7.51:4000,false", "192.169.0.0:1,false", "[::1]:5,false"})
    void anOctetIsANumberARangeOrAStar(String address, boolean contained) {
        assertThat(AddressRange.parse("192.168.*.0-50").contains(address)).isEqualTo(contained);
    }

    @Property(tries = 500, seed = "1")
    void anyAddressTextIsReadOrRefused(
            @ForAll @Chars({'1', '2', '9', '.', '-', '*', ' '}) @StringLength(max = 14) String text) {
        try {
            assertThat(AddressRange.parse(text).octets().size()).isIn(0, 4);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining("four octets");
        }
    }
}
