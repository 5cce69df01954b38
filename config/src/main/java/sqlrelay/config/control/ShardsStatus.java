package sqlrelay.config.control;

/**
 * What a router over shards has done since it started.
 *
 * @param serving the shards that answer, match the map and have no commit left half done
 * @param keyed the statements that one shard ran as they stood
 * @param spanning the statements that needed several shards, or several steps
 * @param gathered those of them for which rows were brought to a shard
 * @param commits the transactions that were committed in two phases
 * @param problem why a shard does not serve, or empty
 */
public record ShardsStatus(
        int shards,
        int serving,
        long keyed,
        long spanning,
        long gathered,
        long commits,
        int inDoubt,
        long recovered,
        String problem) {
    public static final ShardsStatus NONE = new ShardsStatus(0, 0, 0, 0, 0, 0, 0, 0, "");

    public boolean exists() {
        return shards > 0;
    }

    /** Its row in {@link View#SHARDS}. */
    void addTo(Table table, String instance) {
        if (exists()) {
            table.add(instance, shards, serving, keyed, spanning, gathered, commits, inDoubt, recovered, problem);
        }
    }
}
