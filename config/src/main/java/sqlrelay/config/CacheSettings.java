package sqlrelay.config;

import static sqlrelay.config.Elements.CACHE;
import static sqlrelay.config.Elements.CACHE_RULE;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The result cache's part of the settings. */
final class CacheSettings {
    static final SettingsTable TABLE = new SettingsTable();

    private static final Pattern SIZE_TEXT = Pattern.compile("(\\d{1,9}) *(?:([kmg])i?)?b?");
    private static final SettingType<Long> BYTES = SettingType.of("size", CacheSettings::bytes);
    private static final SettingType<List<String>> TABLES = SettingType.of("list", CacheSettings::tables);

    static final Setting<Long> SIZE = TABLE.add(
                    CACHE, "size", BYTES, "64MB", "The memory for cached results; at most a quarter of the heap.")
            .common();
    static final Setting<Long> MAX_RESULT =
            TABLE.add(CACHE, "maxresult", BYTES, "1MB", "The largest result that is cached.");
    static final Setting<List<String>> EXCEPT =
            TABLE.add(CACHE, "except", TABLES, "", "Tables whose readers are never cached, whatever the rules say.");
    static final Setting<Boolean> CHANGE_FEED = TABLE.add(
                    CACHE,
                    "changefeed",
                    SettingType.FLAG,
                    "no",
                    "On PostgreSQL, also follow writes that bypass this relay, by logical decoding.")
            .common();

    static final Setting<List<String>> RULE_TABLES = TABLE.add(
                    CACHE_RULE,
                    "tables",
                    TABLES,
                    "",
                    "The rule takes a read if these name all its tables and views. * stands for any characters.")
            .required();
    static final Setting<String> RULE_PATTERN =
            TABLE.add(CACHE_RULE, "pattern", SettingType.PATTERN, "", "What the read's fingerprint must also contain.");
    static final Setting<Duration> RULE_TTL = TABLE.add(
                    CACHE_RULE, "ttl", SettingType.SECONDS, "60", "How long a result is kept; 0 for not at all.")
            .common();

    private CacheSettings() {}

    private static long bytes(String text) {
        Matcher size = SIZE_TEXT.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches() || Long.parseLong(size.group(1)) == 0) {
            throw new IllegalArgumentException("expected a size such as 512kB, 64MB or 1GB");
        }
        int power = size.group(2) == null ? 0 : 1 + "kmg".indexOf(size.group(2));
        return Long.parseLong(size.group(1)) << (10 * power);
    }

    private static List<String> tables(String text) {
        if (text.matches("(?s).*[.\"`].*")) {
            throw new IllegalArgumentException(
                    "expected names without a schema or quotes; each counts in every schema");
        }
        return SettingType.LIST.parse(text);
    }
}
