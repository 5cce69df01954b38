package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sqlrelay.config.Element.Unsupported;
import sqlrelay.config.Problem.Severity;

/** Writes the reference half of docs/configuration.md from the tables, and checks that the page has it. */
class ReferenceTest {
    private static final Path PAGE = Path.of("../docs/configuration.md");
    private static final String MARK =
            "<!-- The rest is generated: mvn -pl config -am test -Dtest=ReferenceTest -Dupdate -->\n";

    private final StringBuilder out = new StringBuilder();

    @Test
    void thePageIsCurrent() throws IOException {
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(MARK)) + MARK + reference();
        if (System.getProperty("update") != null) {
            Files.writeString(PAGE, current);
        }

        assertThat(Files.readString(PAGE).equals(current))
                .as("%s is current. %s", PAGE, MARK)
                .isTrue();
    }

    @Test
    void thePagesExampleLoadsCleanly() throws IOException {
        String page = Files.readString(PAGE);
        LoadResult result = ConfigLoader.parse(
                page.substring(page.indexOf("<instances>"), page.indexOf("</instances>")) + "</instances>");

        assertThat(result.select(null).errors()).isEmpty();
        assertThat(result.warnings()).isEmpty();
    }

    private String reference() {
        out.append("\n## Reference\n");
        Elements.all().stream()
                .filter(kind ->
                        !kind.equals(Elements.ROOT) && kind.unsupported().isEmpty())
                .forEach(this::element);
        table("### Connect string keys", "Key", "Databases", "Meaning");
        for (ConnectKey key : ConnectKey.all()) {
            if (key.hasEffect()) {
                String databases =
                        key.databases().stream().sorted().map(Dbase::toString).collect(Collectors.joining(", "));
                row(spellings(key.spellings()), databases.isEmpty() ? "all" : databases, key.help());
            }
        }
        out.append("\nThese tune the original's native drivers; they are accepted and have no effect: ")
                .append(code(ConnectKey.all().stream()
                        .filter(key -> !key.hasEffect())
                        .map(ConnectKey::name)
                        .distinct()))
                .append(".\n");
        table("### Not implemented", "Element or attribute", "Effect", "Instead");
        Elements.all()
                .forEach(kind -> kind.unsupported()
                        .ifPresent(why -> unsupported("`<" + kind.path().replace("/*", "") + ">`", why)));
        AllSettings.list().stream()
                .flatMap(setting -> setting.unsupported().stream())
                .distinct()
                .forEach(why -> unsupported(
                        code(AllSettings.list().stream()
                                .filter(setting ->
                                        setting.unsupported().stream().anyMatch(why::equals))
                                .map(Setting::name)
                                .distinct()),
                        why));
        return out.toString();
    }

    private void element(Element kind) {
        List<Setting<?>> own = kind.settings().stream()
                .filter(setting ->
                        setting.element().equals(kind) && setting.unsupported().isEmpty())
                .toList();
        String heading =
                "### `" + (kind.equals(Elements.AUTH_USER) ? "auths/auth/" : "") + kind.path() + "`\n\n" + kind.help();
        if (own.isEmpty()) {
            out.append('\n').append(heading).append('\n');
            return;
        }
        boolean inherits = own.stream().anyMatch(Setting::isInherited);
        table(
                heading
                        + (inherits
                                ? " Attributes marked ↑ may also stand on the instance, for all its listeners."
                                : ""),
                "Attribute",
                "Value",
                "Default",
                "Meaning");
        for (Setting<?> setting : own) {
            List<String> choices = setting.type().choices();
            row(
                    spellings(Stream.concat(Stream.of(setting.name()), setting.olderNames().stream())
                                    .toList())
                            + (setting.isInherited() ? " ↑" : ""),
                    choices.isEmpty() ? setting.type().name() : String.join(", ", choices),
                    setting.isRequired() ? "required" : setting.defaultText(),
                    setting.help());
        }
    }

    private void unsupported(String what, Unsupported why) {
        String effect = why.severity() == Severity.ERROR ? "stops the start" : "ignored";
        row(what, effect, why.reason());
    }

    private static String spellings(List<String> names) {
        return "`" + names.get(0) + "`"
                + (names.size() > 1 ? " (or " + code(names.stream().skip(1)) + ")" : "");
    }

    private static String code(Stream<String> names) {
        return names.map(name -> "`" + name + "`").collect(Collectors.joining(", "));
    }

    private void table(String heading, String... columns) {
        out.append('\n').append(heading).append("\n\n");
        row(columns);
        out.append("|---".repeat(columns.length)).append("|\n");
    }

    private void row(String... cells) {
        out.append(Arrays.stream(cells)
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n")));
    }
}
