package sqlrelay.daemons.replication.engine;

import java.util.Collection;
import java.util.List;
import sqlrelay.config.ConnectString;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.CommitDialect;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;

/** The SQL of replication on one kind of database. Texts and values are raw. */
public interface Engine {
    /**
     * What the lead says of a session once that holds the gate, the lock which every write shares.
     *
     * @param version changes with every schema change through a relay, and when a copy is admitted
     * @param isInterrupted whether a schema change was begun and not ended
     * @param hasOldSnapshot whether the transaction may not see all that has committed
     * @param path the schemas that it searches, or its database
     */
    record Context(long version, boolean isInterrupted, boolean hasOldSnapshot, List<String> path, String user) {}

    /**
     * What the lead decides for all copies.
     *
     * @param answers to each of the plan's questions
     * @param positions of each of the plan's sequences
     * @param insertId the first AUTO_INCREMENT value, or empty
     */
    record Choices(
            String now,
            String clock,
            String seed,
            List<List<String>> answers,
            List<String> positions,
            String insertId) {
        public static final Choices NONE = new Choices("", "", "", List.of(), List.of(), "");

        public Choices withPositions(List<String> reached) {
            return new Choices(now, clock, seed, answers, reached, insertId);
        }

        public Choices withInsertId(String id) {
            return new Choices(now, clock, seed, answers, positions, id);
        }
    }

    CommitDialect commits();

    default boolean isPostgres() {
        return commits() == CommitDialect.POSTGRESQL;
    }

    /** Creates the relay's own objects, with the roster's table last. */
    List<String> setUp();

    /** Gives the roster or NULL, the number of an unfinished schema change or 0, and the connection's identity. */
    String poll();

    /** Their rows together make a {@link sqlrelay.daemons.replication.plan.Catalog}. */
    List<String> catalog();

    /** The settings that decide what a statement stores, as {@link sqlrelay.daemons.commit.Likeness} compares them. */
    String settings();

    /** One row that no other database gives, and that stays the same while its server runs. */
    String identity();

    /** Begins a transaction whose every statement sees all that has committed. */
    List<String> beginCurrent(String begin);

    /** Takes the plan's locks and makes its choices. The first row of the last is for {@link #context} and {@link #choices}. */
    List<String> leadPrelude(WritePlan plan, String seed);

    Context context(String[] row);

    Choices choices(WritePlan plan, String seed, String[] row);

    /** Whether {@link #leadPrelude} has more to do than to lock. */
    boolean chooses(WritePlan plan);

    /**
     * Adopts the lead's choices.
     *
     * @param settles whether to wait first for the transactions that have committed on the lead and not yet here
     */
    List<String> followerPrelude(WritePlan plan, Choices choices, boolean settles);

    List<String> before(WritePlan plan);

    String statement(WritePlan plan, Choices choices);

    List<String> after(WritePlan plan);

    /** The statement, or what comes before it and then the statement, such that it fails rather than wait for a lock. */
    List<String> impatient(String statement);

    String raiseVersion();

    /** An expression for where these sequences stand, as texts with semicolons between them. */
    String positions(Collection<Relation> sequences);

    /** Brings a sequence to a position, or unless {@code exactly}, at least that far. */
    String align(Relation sequence, String position, boolean exactly);

    /** One row that stands for all of a table's. */
    String digest(Relation table);

    /** Whether an error comes of timing, so that it says nothing about a copy's rows. */
    boolean isPassing(RelayError error);

    /** Two programs: the first one's output, fed to the second, replaces a copy's database with the lead's. */
    List<ProcessBuilder> reseed(ConnectString lead, ConnectString copy);
}
