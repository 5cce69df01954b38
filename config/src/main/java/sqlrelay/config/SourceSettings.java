package sqlrelay.config;

import static sqlrelay.config.SettingType.TEXT;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The settings of {@code <sources>}, and of the engine that finishes queries over sources and shards. */
public final class SourceSettings {
    static final SettingsTable TABLE = new SettingsTable();

    public static final Setting<String> NAME = TABLE.add(
                    Elements.SOURCE, "name", TEXT, "", "What SQL calls this source: its tables are NAME.TABLE.")
            .required()
            .naming();
    public static final Setting<String> INSTANCE = TABLE.add(
                    Elements.SOURCE, "instance", TEXT, "", "The id of the instance that has the tables.")
            .required()
            .common();

    public static final Setting<Integer> ENGINE_MEMORY = TABLE.add(
            Elements.INSTANCE,
            "enginememory",
            SettingType.number(32, 1 << 24),
            "512",
            "The megabytes in which all queries that span shards or sources are finished. Past it they spill to disk.");
    public static final Setting<Integer> SPILL_LIMIT = TABLE.add(
            Elements.INSTANCE,
            "spilllimit",
            SettingType.number(0, 1 << 30),
            "0",
            "The most megabytes that those queries may spill; 0 for nine tenths of the free space.");
    public static final Setting<String> SPILL_DIRECTORY = TABLE.add(
            Elements.INSTANCE,
            "spilldirectory",
            TEXT,
            "",
            "The folder in which they spill. The default is the relay's state directory.");

    private static final Set<String> RESERVED = Set.of("pg_catalog", "information_schema");

    private SourceSettings() {}

    public static List<Section> sources(Section instance) {
        return instance.children(Elements.SOURCE);
    }

    /** A source's name as SQL reads it without quotes. */
    public static String nameOf(Section source) {
        return source.find(NAME).orElse("").toLowerCase(Locale.ROOT);
    }

    static void check(Section instance, Problems problems) {
        Set<String> names = new HashSet<>(RESERVED);
        for (Section source : sources(instance)) {
            String name = nameOf(source);
            if (!name.isEmpty() && !name.matches("[a-z_][a-z0-9_]{0,62}")) {
                problems.error(
                        source.place(NAME),
                        "a source's name takes letters, digits and underscores, and no digit first");
            } else if (!name.isEmpty() && !names.add(name)) {
                problems.error(
                        source.place(NAME), "the name " + Names.quoted(name) + " is taken; give this source another");
            }
        }
    }
}
