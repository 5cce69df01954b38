package sqlrelay.daemons.classify.postgres;

import java.util.regex.Pattern;

/** The functions of PostgreSQL and its own extensions that change something even in a read-only transaction. */
public final class ActingFunctions {
    private static final Pattern NAME = Pattern.compile("""
            lowrite|lo_(creat|create|import|export|unlink|put|from_bytea|truncate|truncate64)\
            |brin_(de)?summarize.*|gin_clean_pending_list\
            |pg_(notify|promote|reload_conf|rotate_logfile.*|switch_wal|.*_backend|st(art|op)_backup|backup_.*\
            |stat.*_reset.*|create_.*|drop_.*|copy_.*|replication_.*|logical_.*|wal_replay_.*|file_.*|import_.*\
            |restore_.*|clear_.*_stats|truncate_.*)""");

    private ActingFunctions() {}

    public static boolean include(String name) {
        return NAME.matcher(name).matches();
    }
}
