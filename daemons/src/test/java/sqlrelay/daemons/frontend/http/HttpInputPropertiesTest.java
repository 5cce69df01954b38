package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Input;

class HttpInputPropertiesTest {
    @Property(seed = "1", tries = 2000)
    void anyUrlOrBodyIsReadOrRefused(@ForAll("soup") String text) {
        List<Runnable> parsers = List.of(
                () -> Url.parse("/" + text).path(),
                () -> assertThat(Url.parse(text).withOffset(1)).matches("\\?[\\w%=&+.*-]+"),
                () -> Bodies.fields(null, text.getBytes(UTF_8)),
                () -> Bodies.fields(text, "a=b".getBytes(UTF_8)),
                () -> Bodies.fields(Reply.JSON, ("{\"a\":" + text).getBytes(UTF_8)),
                () -> new Conditions(text, text).areMetBy("\"a\""));
        for (Runnable parser : parsers) {
            try {
                parser.run();
            } catch (Refusal refusal) {
                assertThat(refusal.status()).isBetween(400, 499);
            }
        }
    }

    @Property(seed = "2", tries = 300)
    void aValueSurvivesEveryEncoding(@ForAll("soup") String value) throws IOException {
        String encoded = URLEncoder.encode(value, UTF_8);
        for (Map<String, Input> fields : List.of(
                Bodies.fields(null, ("é=" + encoded).getBytes(UTF_8)),
                Bodies.fields(Reply.JSON, EndpointsContract.MAPPER.writeValueAsBytes(Map.of("é", value))))) {
            assertThat(fields.get("é")).extracting(Input::bytes).isEqualTo(value.getBytes(UTF_8));
        }
        assertThat(Url.parse("/" + encoded.replace("+", "%20") + "/x").path()).containsExactly(value, "x");
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(
                        ("/ ? & = % %4 %41 %ff + # ; , { } [ ] \" \\ \\u \\ud83d : null 1e5 - a é 😀 \0 \r\n \uFEFF W/"
                                        + " http:// charset= application/x-www-form-urlencoded;")
                                .split(" ", -1))
                .list()
                .ofMaxSize(12)
                .map(parts -> String.join("", parts));
    }
}
