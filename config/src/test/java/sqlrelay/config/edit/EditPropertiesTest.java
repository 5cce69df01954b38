package sqlrelay.config.edit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import sqlrelay.config.Element;
import sqlrelay.config.Samples;
import sqlrelay.config.Settings;
import sqlrelay.config.xml.XmlException;

/** An edit changes what it names and nothing else, in both spellings of the file and with either line ending. */
@PropertyDefaults(tries = 300)
class EditPropertiesTest {
    @Provide
    Arbitrary<String> files() {
        return Arbitraries.of(
                Samples.EARLY,
                Samples.TODAY,
                "\uFEFF" + Samples.EARLY.replace("\n", "\r\n"),
                Samples.TODAY.replace("\n", "\r\n"));
    }

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.of("a", "'", "\"", "&", "<", ">", ";", "\\", "=", "]]>", "é", "😀", "x y", "x\ny", "$1")
                .list()
                .ofMinSize(1)
                .ofMaxSize(4)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1")
    void settingAValueChangesOneLineAndNoOtherValue(
            @ForAll("files") String text, @ForAll("values") String value, @ForAll Random random) throws XmlException {
        ConfigDocument before = ConfigDocument.parse(text);
        // These stand for other values too, and have tests of their own.
        Field field = any(
                random,
                nodes(before.root())
                        .flatMap(node -> Field.of(node).stream())
                        .filter(each ->
                                !List.of("string", "dbase", "passwordenv").contains(each.name()))
                        .filter(each -> !(each instanceof SettingField setting
                                && setting.setting().equals(Settings.PASSWORD))));

        ConfigDocument after = field.write(before, value);

        assertThat(values(after, field)).isEqualTo(values(before, field));
        assertThat(Field.of(after.current(field.node())))
                .filteredOn(each -> each.name().equals(field.name()))
                .singleElement()
                .matches(each -> each.written().orElseThrow().equals(value));
        List<String> oldLines = List.of(text.split("\n", -1));
        List<String> newLines = new ArrayList<>(List.of(after.text().split("\n", -1)));
        assertThat(newLines).hasSameSizeAs(oldLines);
        newLines.removeAll(oldLines);
        assertThat(newLines).hasSize(1);
        if (field instanceof SettingField && field.written().isEmpty()) {
            assertThat(field.write(after, "").text()).isEqualTo(text);
        }
    }

    @Property(seed = "1")
    void deletingACopyRestoresTheText(@ForAll("files") String text, @ForAll Random random) throws XmlException {
        ConfigDocument before = ConfigDocument.parse(text);
        Node node = any(random, nodes(before.root()).skip(1));

        ConfigDocument.Added copied = before.copy(node);

        assertThat(copied.node().index()).isEqualTo(node.index() + 1);
        assertThat(nodes(copied.node()).count()).isEqualTo(nodes(node).count());
        assertThat(copied.document().delete(copied.node()).text().replaceAll("\\s+</", "</"))
                .isEqualTo(text.replaceAll("\\s+</", "</"));
    }

    @Property(seed = "1")
    void addingAnElementOnlyInsertsTextInTheFilesOwnStyle(@ForAll("files") String text, @ForAll Random random)
            throws XmlException {
        ConfigDocument before = ConfigDocument.parse(text);
        Node parent = any(
                random,
                nodes(before.root()).filter(node -> !node.kind().children().isEmpty()));
        Element kind = any(
                random,
                parent.kind().children().stream()
                        .filter(each -> each.unsupported().isEmpty()));

        ConfigDocument.Added added = before.add(parent, kind);

        String edited = added.document().text();
        int at = 0;
        while (text.charAt(at) == edited.charAt(at)) {
            at++;
        }
        assertThat(edited).endsWith(text.substring(at));
        assertThat(added.node().kind()).isEqualTo(kind);
        assertThat(added.node().xml().tag().startsWith("sqlrelay:")).isEqualTo(text.contains("<sqlrelay:"));
        assertThat(edited.replace("\r\n", "").contains("\n")).isEqualTo(!text.contains("\r\n"));
    }

    @Property(seed = "1", tries = 40)
    void maskingHidesEverySecretAndKeepsTheLines(@ForAll("files") String text) throws XmlException {
        assertThat(Masking.lines(ConfigDocument.parse(text)))
                .hasSameSizeAs(text.lines().toList())
                .noneMatch(line -> line.contains("secret"))
                .anyMatch(line -> line.contains("metric="));
    }

    private static List<String> values(ConfigDocument document, Field except) {
        Node changed = document.current(except.node());
        return nodes(document.root())
                .flatMap(node -> Field.of(node).stream())
                .filter(field -> !field.name().equals("string"))
                .filter(field -> !(field.node().equals(changed) && field.name().equals(except.name())))
                .map(field -> field.name() + field.written())
                .toList();
    }

    private static Stream<Node> nodes(Node node) {
        return Stream.concat(Stream.of(node), node.children().stream().flatMap(EditPropertiesTest::nodes));
    }

    private static <T> T any(Random random, Stream<T> choices) {
        List<T> list = choices.toList();
        return list.get(random.nextInt(list.size()));
    }
}
