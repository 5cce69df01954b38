package sqlrelay.daemons.replication.plan;

import java.util.Set;
import sqlrelay.core.sql.LexicalRules;

/**
 * The words of one dialect that matter to replication.
 *
 * @param clock what tells the time; those without brackets are also in {@link #BARE_CLOCK}
 * @param chance the random functions that can be made to agree
 * @param unsteady functions that may answer differently on each copy, beyond those that the catalog marks
 * @param harmless volatile functions and aggregates that store nothing different
 * @param modifiers what may stand between a write's verb and its table
 * @param leadVerbs the statements that concern only the session
 * @param upkeepVerbs those that change no rows, and run outside a transaction
 */
record Vocabulary(
        LexicalRules stored,
        Set<String> clock,
        Set<String> chance,
        Set<String> unsteady,
        Set<String> harmless,
        Set<String> modifiers,
        Set<String> leadVerbs,
        Set<String> upkeepVerbs) {

    /** The schema of the functions that stand in for PostgreSQL's own. */
    static final String SAME = "sqlrelay_same";

    static final Set<String> BARE_CLOCK = Words.setOf("""
            current_timestamp current_date current_time localtime localtimestamp utc_date utc_time utc_timestamp""");
    static final Set<String> DATA_VERBS = Words.setOf("""
            select with values table ( insert replace update delete merge copy load call do""");
    static final Set<String> WRITE_VERBS = Words.setOf("insert replace update delete");
    static final Set<String> SCHEMA_VERBS = Words.setOf("create alter drop rename truncate grant revoke comment");
    /** After these, the rows chosen or the values made may hang on the order in which a server meets rows. */
    static final Set<String> ORDER_WORDS = Words.setOf("""
            limit offset fetch tablesample over distinct rownum oid""");
    /** PostgreSQL's own columns and values, which differ between servers however they are quoted or qualified. */
    static final Set<String> SERVERS_OWN = Words.setOf("""
            ctid xmin xmax cmin cmax tableoid tg_relid regclass regtype regproc regprocedure regoper regoperator regnamespace
            regrole current_catalog""");
    /** What these do lies outside the tables, so it can be neither repeated nor compared. */
    static final Set<String> OUTSIDE = Words.setOf("""
            lo_create lo_creat lo_import lo_from_bytea lo_put lo_unlink lo_truncate lo_truncate64 lowrite
            dblink dblink_exec""");

    static final Vocabulary POSTGRESQL = new Vocabulary(
            LexicalRules.POSTGRESQL,
            Words.setOf("""
                    now transaction_timestamp statement_timestamp clock_timestamp current_timestamp current_date
                    current_time localtime localtimestamp"""),
            Words.setOf("random gen_random_uuid uuid_generate_v4"),
            Words.setOf("""
                    age version current_database current_setting inet_server_addr inet_server_port inet_client_addr
                    inet_client_port txid_current txid_current_snapshot txid_current_if_assigned
                    table_to_xml schema_to_xml database_to_xml to_regclass to_regtype to_regproc to_regprocedure
                    to_regoper to_regoperator to_regnamespace to_regrole to_regcollation"""),
            Words.setOf("""
                    count min max bool_and bool_or every set_config pg_sleep pg_notify pg_get_serial_sequence pg_typeof
                    pg_trigger_depth pg_advisory_xact_lock pg_advisory_xact_lock_shared tsvector_update_trigger
                    tsvector_update_trigger_column suppress_redundant_updates_trigger"""),
            Words.setOf("into only table"),
            Words.setOf("""
                    show fetch move close notify listen unlisten lock deallocate discard checkpoint load set reset"""),
            Words.setOf("vacuum analyze analyse reindex cluster"));

    static final Vocabulary MARIADB = new Vocabulary(
            LexicalRules.MYSQL,
            Words.setOf("""
                    now sysdate curdate curtime unix_timestamp current_timestamp current_date current_time localtime
                    localtimestamp utc_date utc_time utc_timestamp"""),
            Words.setOf("rand uuid"),
            Words.setOf("""
                    uuid_short sys_guid uuid_v4 uuid_v7 random_bytes encrypt connection_id found_rows row_count version
                    user session_user system_user database schema load_file get_lock release_lock is_free_lock
                    is_used_lock master_pos_wait master_gtid_wait group_concat json_arrayagg json_objectagg sum avg std
                    stddev stddev_pop stddev_samp variance var_pop var_samp match min max default"""),
            Set.of(),
            Words.setOf("low_priority delayed high_priority ignore into table"),
            Words.setOf("""
                    show describe desc help kill check checksum flush unlock deallocate handler get signal use"""),
            Words.setOf("optimize repair"));

    boolean isPostgres() {
        return stored.family() == LexicalRules.Family.POSTGRESQL;
    }
}
