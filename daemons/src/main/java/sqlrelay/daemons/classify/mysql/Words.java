package sqlrelay.daemons.classify.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What MySQL and MariaDB bring with them. */
final class Words {
    /** Keywords and functions: before a parenthesis, these need not be in the catalog. */
    static final Set<String> BUILT_IN = resource("built-in.txt");

    /** Functions that wait, or whose answer belongs to the connection or isn't the same twice. */
    static final Set<String> UNPROVEN = of("""
            connection_id ps_current_thread_id sleep benchmark is_free_lock is_used_lock load_file uuid_short
            master_pos_wait master_gtid_wait source_pos_wait wait_for_executed_gtid_set wsrep_last_written_gtid
            wsrep_sync_wait_upto_gtid""");

    /** Functions of the clock, chance or the server's state. */
    static final Set<String> VARYING_CALLS = of("""
            now curdate curtime sysdate unix_timestamp rand random_bytes uuid uuid_v4 uuid_v7 sys_guid encrypt
            des_encrypt des_decrypt user session_user system_user version binlog_gtid_pos wsrep_last_seen_gtid
            last_insert_id found_rows row_count default""");

    /** The same, but needing no parentheses; and the words that ask for a past, or for a fresh answer. */
    static final Set<String> VARYING_WORDS = of("""
            current_date current_time current_timestamp localtime localtimestamp utc_date utc_time utc_timestamp
            sysdate system_time sql_no_cache""");

    /** Functions that may give a TIME. Wherever that meets a date, the server takes it for that time today. */
    static final Set<String> TIME_CALLS = of("time maketime sec_to_time timediff str_to_date");

    /**
     * Variables that the server changes or uses up, or that gather data, so that setting them again is not the same; and
     * the one that keeps a session's writes from the replicas.
     */
    static final Set<String> UNREPEATABLE_SETTINGS = of("""
            insert_id timestamp rand_seed1 rand_seed2 gtid_next gtid_seq_no wsrep_gtid_seq_no pseudo_thread_id
            pseudo_slave_mode pseudo_replica_mode profiling optimizer_trace debug_sync sql_log_bin""");

    private Words() {}

    static Set<String> of(String words) {
        return Pattern.compile("\\s+").splitAsStream(words).collect(Collectors.toUnmodifiableSet());
    }

    private static Set<String> resource(String name) {
        try (InputStream in = Objects.requireNonNull(Words.class.getResourceAsStream(name))) {
            return of(new String(in.readAllBytes(), US_ASCII));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
