package sqlrelay.config;

import static sqlrelay.config.SettingType.SECONDS;
import static sqlrelay.config.SettingType.TEXT;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import sqlrelay.config.ShardsConfig.Method;

/** The settings of {@code <shards>}. */
public final class ShardSettings {
    static final SettingsTable TABLE = new SettingsTable();

    private static final SettingType<List<String>> VALUES = SettingType.of(
            "list",
            text -> Arrays.stream(text.split("(?<!\\\\),", -1))
                    .map(value -> value.strip().replace("\\,", ","))
                    .toList());

    public static final Setting<Duration> LOCK_TIMEOUT = TABLE.add(
            Elements.INSTANCE,
            "shardlocktimeout",
            SECONDS,
            "10",
            "How long a transaction on several shards waits for a lock, since no server sees a deadlock between shards.");
    public static final Setting<Integer> GATHER_LIMIT = TABLE.add(
            Elements.INSTANCE,
            "shardgatherlimit",
            SettingType.number(0, 512),
            "16",
            "The megabytes of rows that may be brought to a shard, for a statement that needs those of others there.");
    public static final Setting<String> INSTANCE = TABLE.add(
                    Elements.SHARD, "instance", TEXT, "", "The id of the PostgreSQL instance that holds this shard.")
            .required()
            .naming();
    public static final Setting<String> NAME = table(
                    "name", TEXT, "The table's name as SQL writes it. Without a schema it stands for every schema.")
            .required()
            .naming();
    public static final Setting<String> KEY =
            table("key", TEXT, "The column that decides a row's shard.").common();
    public static final Setting<Method> METHOD = TABLE.add(
                    Elements.SHARDED_TABLE,
                    "method",
                    SettingType.oneOf(Method.class),
                    "hash",
                    "How the key decides the shard. A reference table has no key, and is copied to every shard.")
            .common();
    public static final Setting<String> EXPRESSION = table(
            "expression",
            TEXT,
            "For method=expression: SQL that gives the shard's number, from 0, for the key column.");
    public static final Setting<String> PART_SHARD = TABLE.add(
                    Elements.SHARD_PART, "shard", TEXT, "", "The instance of the shard that gets these keys.")
            .required();
    public static final Setting<String> FROM = TABLE.add(
                    Elements.SHARD_PART,
                    "from",
                    TEXT,
                    "",
                    "For method=range: the least key of this part, which ends where the next begins. The first may omit it.")
            .common();
    public static final Setting<List<String>> PART_VALUES = TABLE.add(
                    Elements.SHARD_PART,
                    "values",
                    VALUES,
                    "",
                    "For method=list: the keys, with commas between them. One part may omit it, to get all other keys.")
            .common();

    private ShardSettings() {}

    private static Setting<String> table(String name, SettingType<String> type, String help) {
        return TABLE.add(Elements.SHARDED_TABLE, name, type, "", help);
    }
}
