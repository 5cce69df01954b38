package sqlrelay.config;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import sqlrelay.config.xml.XmlDocument;
import sqlrelay.config.xml.XmlElement;
import sqlrelay.config.xml.XmlException;

/** Reads {@code sqlrelay.conf}. It never throws for a faulty file: the result lists every problem. */
public final class ConfigLoader {
    private final Map<String, InstanceConfig> instances = new LinkedHashMap<>();
    private final Problems problems = new Problems();
    private final Map<String, String> environment;

    private ConfigLoader(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Reads a file and then the folder of its name plus {@code .d}; or every file of a folder. */
    public static LoadResult load(Path location) {
        ConfigLoader loader = new ConfigLoader(System.getenv());
        try {
            ConfigFiles.at(location).forEach(loader::read);
        } catch (IOException e) {
            loader.reportUnreadable(location, e);
        }
        return loader.result(location);
    }

    /** Reads text as if it were {@code sqlrelay.conf} in the current folder. */
    public static LoadResult parse(String text) {
        return parse(text, Path.of("sqlrelay.conf"), System.getenv());
    }

    /** Reads text as if it were in {@code file}, which names it in messages and anchors its relative paths. */
    public static LoadResult parse(String text, Path file, Map<String, String> environment) {
        ConfigLoader loader = new ConfigLoader(environment);
        try {
            loader.read(XmlDocument.parse(text), file);
        } catch (XmlException e) {
            loader.reportMalformed(file, e);
        }
        return loader.result(file);
    }

    private void read(Path file) {
        try {
            read(XmlDocument.parse(XmlDocument.decode(ConfigFiles.read(file))), file);
        } catch (IOException e) {
            reportUnreadable(file, e);
        } catch (XmlException e) {
            reportMalformed(file, e);
        }
    }

    private void read(XmlDocument document, Path file) {
        Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
        SectionReader top = new SectionReader(document, file.toString(), folder, problems);
        XmlElement root = document.root();
        if (!root.name().equals(Elements.ROOT.name())) {
            problems.error(top.place(root.start()), "the root element is <" + root.tag() + ">; expected <instances>");
            return;
        }
        for (Outline.Known child : top.childrenOf(Elements.ROOT, root)) {
            String id = child.xml()
                    .attribute(Settings.ID.name())
                    .map(XmlElement.Attribute::value)
                    .filter(value -> !value.isBlank())
                    .orElse("");
            Problems own = problems.about(id);
            InstanceConfig first = instances.get(id);
            if (first != null) {
                own.warning(
                        top.place(child.xml().start()),
                        "instance %s is ignored here; the first of that id, at %s, counts"
                                .formatted(Names.quoted(id), first.section().place()));
                continue;
            }
            Section section = new SectionReader(document, file.toString(), folder, own).read(child.kind(), child.xml());
            InstanceConfig instance =
                    new InstanceReader(section, new Secrets(section, folder, environment), own).read();
            if (!id.isEmpty()) {
                instances.put(id, instance);
            }
        }
    }

    private void reportUnreadable(Path file, IOException failure) {
        String advice = failure instanceof NoSuchFileException
                ? "; name another with --config, or make it with relayctl config"
                : "";
        problems.error(
                Place.of(file.toString()), "can't read the configuration: " + ConfigFiles.reason(failure) + advice);
    }

    private void reportMalformed(Path file, XmlException failure) {
        problems.error(
                new Place(file.toString(), failure.line(), failure.column()), String.valueOf(failure.getMessage()));
    }

    private LoadResult result(Path source) {
        RelayConfig config = new RelayConfig(Members.resolve(instances, problems));
        return new LoadResult(source.toString(), config, problems.all());
    }
}
