package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How to run one statement so that it does the same on every copy. It doesn't change once the planner has made it. */
public final class WritePlan {
    public static final String UNUSED_ID = "it uses VALUES() of an id that each server generates";

    private static final Pattern GIVEN_ID = Pattern.compile("-?0*[1-9]\\d*");

    public enum Kind {
        /** It changes nothing that is replicated. */
        LEAD_ONLY,
        /** It only draws from sequences, which the other copies then catch up with. */
        DRAW,
        WRITE,
        SCHEMA
    }

    /** How much it keeps to itself until its transaction ends. */
    public enum Lock {
        /** Row locks are enough: each row that it touches is named by a key, and it reads no other. */
        ROWS,
        TABLES,
        DATABASE
    }

    /**
     * Something to evaluate on the lead, whose integer answers go into the text.
     *
     * @param sequence the one that it draws from, if any
     */
    public record Question(String sql, int times, @Nullable Relation sequence) {}

    Kind kind = Kind.WRITE;
    Lock lock = Lock.TABLES;
    final Template template;
    final List<Question> questions = new ArrayList<>();
    final Set<Relation> read = new LinkedHashSet<>();
    final Set<Relation> written = new LinkedHashSet<>();
    final Set<Relation> sequences = new LinkedHashSet<>();
    final Set<Relation> counted = new LinkedHashSet<>();
    final List<String> before = new ArrayList<>();
    final List<String> after = new ArrayList<>();
    final List<Integer> idParameters = new ArrayList<>();
    String doubt = "";
    String madeTable = "";
    boolean unreadable;
    boolean writesUnknown;
    boolean changesSchema;
    boolean needsCatalog;
    boolean definesTemporaryCode;
    boolean codeMaySet;
    boolean computesSetting;
    boolean namesThePresent;
    boolean takesTimesFromJson;
    boolean usesClock;
    boolean usesChance;
    boolean shadowsBuiltIns;
    boolean checksParents;
    boolean defers;
    boolean notifies;
    boolean usesPath;
    boolean takesData;
    boolean mayGiveIds;
    boolean returnsRows;
    boolean atomic = true;

    /** Whether it has a doubt that would stand even if it read no table. */
    boolean hasServersOwn;

    int settingsAt = -1;

    @Nullable
    Relation target;

    WritePlan(String sql) {
        this.template = new Template(sql);
    }

    /** One that takes only the lock which every write takes. */
    public static WritePlan nothing() {
        WritePlan plan = new WritePlan("");
        plan.lock = Lock.ROWS;
        return plan;
    }

    /** One that keeps all writers from these tables; or, given none, from all. */
    public static WritePlan locking(List<Relation> tables) {
        WritePlan plan = new WritePlan("");
        plan.written.addAll(tables);
        plan.lock = tables.isEmpty() ? Lock.DATABASE : Lock.TABLES;
        return plan;
    }

    /** Whether MariaDB surely takes this value for an id, rather than generate one. */
    public static boolean isGivenId(@Nullable String value) {
        return value != null && GIVEN_ID.matcher(value).matches();
    }

    public Kind kind() {
        return kind;
    }

    public Lock lock() {
        return lock;
    }

    public Template template() {
        return template;
    }

    public List<Question> questions() {
        return questions;
    }

    public SortedSet<Integer> lockKeys() {
        SortedSet<Integer> keys = new TreeSet<>();
        if (lock != Lock.DATABASE) {
            List.of(read, written, sequences).forEach(group -> group.forEach(each -> keys.add(each.lockKey())));
            questions.stream().map(Question::sequence).forEach(sequence -> {
                if (sequence != null) {
                    keys.add(sequence.lockKey());
                }
            });
        }
        return keys;
    }

    public Set<Relation> read() {
        return read;
    }

    /** Whether it writes something that the catalog doesn't have. */
    public boolean writesUnknown() {
        return writesUnknown;
    }

    public Set<Relation> written() {
        return written;
    }

    /** Those that each copy draws from by itself, so they must stand alike beforehand. */
    public Set<Relation> sequences() {
        return sequences;
    }

    /** The tables whose AUTO_INCREMENT it may use. */
    public Set<Relation> counted() {
        return counted;
    }

    /** The one table that its own text writes, if it is that simple. */
    public @Nullable Relation target() {
        return target;
    }

    /** To run on each copy before it, and {@link #after} it. */
    public List<String> before() {
        return before;
    }

    public List<String> after() {
        return after;
    }

    /** Why the copies' rows must be compared before it counts; or empty. */
    public String doubt() {
        return doubt;
    }

    /** The table that a schema change fills or rewrites, as the statement spells it; or empty. */
    public String madeTable() {
        return madeTable;
    }

    /** Whether it may write any table. */
    public boolean isUnreadable() {
        return unreadable;
    }

    public boolean changesSchema() {
        return changesSchema;
    }

    /** Whether it is DDL that may fill rows or run code, which only the catalog can tell. */
    public boolean needsCatalog() {
        return needsCatalog || !madeTable.isEmpty();
    }

    /** Whether it makes a temporary object that could write a lasting table, or sets off an event trigger that could. */
    public boolean definesTemporaryCode() {
        return definesTemporaryCode;
    }

    /** Whether each server may put its own present time into a definition. */
    public boolean namesThePresent() {
        return namesThePresent;
    }

    public boolean takesTimesFromJson() {
        return takesTimesFromJson;
    }

    /** Whether code that it runs may change a setting or a variable. */
    public boolean codeMaySet() {
        return codeMaySet;
    }

    /** Whether it may change a setting whose name it works out as it goes. */
    public boolean computesSetting() {
        return computesSetting;
    }

    public boolean usesClock() {
        return usesClock;
    }

    public boolean usesChance() {
        return usesChance;
    }

    /** Whether code that it runs is to find the stand-ins for time and chance first in its search path. */
    public boolean shadowsBuiltIns() {
        return shadowsBuiltIns;
    }

    public boolean notifies() {
        return notifies;
    }

    public boolean checksParents() {
        return checksParents;
    }

    /** Whether it may leave checks or triggers for the commit. */
    public boolean defers() {
        return defers;
    }

    /** Whether it holds only under the search path that it was made for. */
    public boolean usesPath() {
        return usesPath;
    }

    /** Whether the client sends rows after it. */
    public boolean takesData() {
        return takesData;
    }

    /** Whether those rows may have values for the AUTO_INCREMENT column. */
    public boolean mayGiveIds() {
        return mayGiveIds;
    }

    /** Unless each of these parameters {@link #isGivenId}, it has the doubt {@link #UNUSED_ID}. */
    public List<Integer> idParameters() {
        return idParameters;
    }

    public boolean returnsRows() {
        return returnsRows;
    }

    /** Whether an error undoes all of it. */
    public boolean isAtomic() {
        return atomic;
    }

    /** Where the list of the client's own SET STATEMENT begins, or -1. */
    public int settingsAt() {
        return settingsAt;
    }

    void doubt(String reason) {
        doubt(reason, true);
    }

    void doubt(String reason, boolean isServersOwn) {
        hasServersOwn |= isServersOwn;
        doubt = doubt.isEmpty() ? reason : doubt;
    }
}
