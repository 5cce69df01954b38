package sqlrelay.relayctl.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.config.control.View;

/** What can be checked of the README and docs/ without a database. */
class DocsTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("sqlrelay.checkout"));
    private static final Path README = CHECKOUT.resolve("README.md");
    private static final String CONNECTIONS =
            "<connections><connection string='db=d;user=u;password=p'/></connections>";

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (MatchResult link : find("]\\((?!https?:)([^)#\\s]*)(?:#([^)]+))?\\)", prose(page))) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        assertThat(README)
                .content()
                .contains(pages().stream()
                        .filter(page -> page.getParent().endsWith("docs"))
                        .map(page -> "(docs/" + page.getFileName() + ") |")
                        .toList());
    }

    @Test
    void operationsListsEveryView() {
        assertThat(CHECKOUT.resolve("docs/operations.md"))
                .content()
                .contains(Stream.of(View.values())
                        .map(view -> "`" + View.words(view) + "`")
                        .toList());
    }

    @Test
    void everySampleConfigurationLoads(@TempDir Path folder) throws IOException {
        List<String> problems = new ArrayList<>();
        int samples = 0;
        for (Path page : pages()) {
            // Fenced, or indented.
            for (MatchResult sample : find("(?sm)^```xml\n(.*?)^```|^\n( {4}<.*?)^$", Files.readString(page))) {
                String xml = (sample.group(1) != null ? sample.group(1) : sample.group(2)).strip();
                LoadResult loaded =
                        ConfigLoader.parse(whole(withFilesIn(folder, xml)), folder.resolve("sample"), Map.of());
                Stream.concat(loaded.errors().stream(), loaded.warnings().stream())
                        .forEach(problem -> problems.add(page.getFileName() + ": " + problem.message()));
                samples++;
            }
        }
        assertThat(problems).isEmpty();
        assertThat(samples).isGreaterThan(15);
    }

    /** Makes the files that the sample names. */
    private static String withFilesIn(Path folder, String sample) throws IOException {
        String xml = sample.replace("/etc/sqlrelay/", "");
        for (MatchResult file : find("[=\"]\\[([\\w.-]+)]", xml)) {
            Files.writeString(folder.resolve(file.group(1)), "a secret that is long enough");
        }
        Files.writeString(folder.resolve("allowed.sql"), "version 1\n");
        Files.writeString(folder.resolve("endpoints.conf"), "");
        return xml;
    }

    /** Adds the surroundings that a sample leaves out. */
    private static String whole(String sample) {
        if (sample.startsWith("<instances>")) {
            return sample;
        } else if (sample.startsWith("<listener ")) {
            return whole("<listeners>" + sample + "</listeners>");
        } else if (!sample.startsWith("<instance ")) {
            return whole("<instance id='sample' dbase='postgresql'>" + sample + "</instance>");
        }
        String rest = sample.contains("<connections>") ? "" : CONNECTIONS;
        return "<instances>" + sample.replace("</instance>", "") + rest + "</instance></instances>";
    }

    /** As GitHub makes them. */
    private static List<String> anchors(Path page) throws IOException {
        return find("(?m)^#+ (.*)", prose(page)).stream()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String prose(Path page) throws IOException {
        return Files.readString(page).replaceAll("(?sm)^```.*?^```", "");
    }

    private static List<MatchResult> find(String expression, String text) {
        return Pattern.compile(expression).matcher(text).results().toList();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(CHECKOUT.resolve("docs"))) {
            return Stream.concat(Stream.of(README, CHECKOUT.resolve("CHANGELOG.md")), files)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }
}
