package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.FoundRows;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.Words;

/**
 * A text in which the client's own values stand for the calls that a server can't be made to answer with them:
 * ROW_COUNT(), FOUND_ROWS(), the counts of warnings and errors, and CONNECTION_ID().
 */
final class Substitutions {
    /** Makes the value a BIGINT, and each stand-in different from the others. */
    private static final long WIDE = 1L << 40;

    private final String original;
    private final StringBuilder changed = new StringBuilder();
    private final Map<String, String> originals = new HashMap<>();
    private int copied;
    private boolean lacksFoundRows;

    private Substitutions(String original) {
        this.original = original;
    }

    /** Null if nothing is to be changed. After the first statement, the server has most of these values right itself. */
    static @Nullable Substitutions ofDiagnostics(
            String sql, MyTextRules rules, Diagnostics values, boolean serverHasFoundRows) {
        Substitutions result = new Substitutions(sql);
        Words words = new Words(sql, rules.lexical());
        if (words.take("show") && words.take("count") && words.take('(') && words.take('*') && words.take(')')) {
            return result.countOf(words, values);
        }
        words = new Words(sql, rules.lexical());
        boolean first = true;
        boolean queried = false;
        while (!queried && evaluatesNow(words)) {
            queried = words.is("with", "call") || words.token().isSymbol('(');
            while (words.hasToken() && !words.take(';')) {
                queried |= words.is("select");
                if (!(serverHasFoundRows && words.take("found_rows"))) {
                    result.replaceNext(words, values, first);
                }
            }
            first = false;
        }
        return result.originals.isEmpty() ? null : result;
    }

    /** Only a query for the id alone is changed: elsewhere it is compared with the server's own ids. */
    static @Nullable Substitutions ofConnectionId(String sql, MyTextRules rules, long id) {
        Words words = new Words(sql, rules.lexical());
        if (!words.take("select") || !words.is("connection_id")) {
            return null;
        }
        Substitutions result = new Substitutions(sql);
        result.replaceCall(words, id);
        return result.originals.isEmpty() || words.find("from", "is_used_lock") ? null : result;
    }

    /** Whether it asks for a count that is not known, and so must not run. */
    boolean lacksFoundRows() {
        return lacksFoundRows;
    }

    String sql() {
        return changed + original.substring(copied);
    }

    /** Copies a column's packet, under the name that the client's own text would have given it. */
    void writeColumn(ByteBuf out, ByteBuf bytes, int start, int length) {
        MyColumn column = MyColumn.read(new MyReader(bytes, start, length).skip(MyProtocol.HEADER));
        String name = column.name();
        for (Map.Entry<String, String> standIn : originals.entrySet()) {
            name = name.replace(standIn.getKey(), standIn.getValue());
        }
        new MyColumn(
                        column.database(),
                        column.table(),
                        column.originalTable(),
                        name,
                        column.originalName(),
                        column.collation(),
                        column.length(),
                        column.type(),
                        column.flags(),
                        column.decimals())
                .write(out, bytes.getUnsignedByte(start + 3));
    }

    /** The body of a routine, view or trigger must stay as it is written. */
    private static boolean evaluatesNow(Words words) {
        return words.token().isSymbol('(')
                || words.is("select", "with", "values", "set", "do", "call", "insert", "replace", "update", "delete");
    }

    private @Nullable Substitutions countOf(Words words, Diagnostics values) {
        boolean errors = words.is("errors");
        if (!words.is("warnings", "errors")) {
            return null;
        }
        changed.append("SELECT ");
        copied = words.token().end();
        changed.append(standIn(
                errors ? values.errorCount() : values.warningCount(),
                errors ? "@@session.error_count" : "@@session.warning_count"));
        return this;
    }

    private void replaceNext(Words words, Diagnostics values, boolean first) {
        int start = words.token().start();
        if (words.is("found_rows")) {
            long count = values.foundRows().value();
            lacksFoundRows |= replaceCall(words, count) && count == FoundRows.UNKNOWN;
        } else if (first && words.is("row_count")) {
            replaceCall(words, values.rowCount());
        } else if (words.take('.')) {
            words.take("found_rows", "row_count"); // A stored function of that name.
        } else if (!words.take('@')) {
            words.next();
        } else if (words.take('@') && first && (!words.take("session", "local") || words.take('.'))) {
            if (words.is("warning_count", "error_count")) {
                replace(
                        start,
                        words.token().end(),
                        words.is("error_count") ? values.errorCount() : values.warningCount());
            }
        }
    }

    private boolean replaceCall(Words words, long value) {
        int start = words.token().start();
        words.next();
        boolean isCall = words.take('(') && words.token().isSymbol(')');
        if (isCall) {
            replace(start, words.token().end(), value);
        }
        return isCall;
    }

    private void replace(int start, int end, long value) {
        changed.append(original, copied, start).append(standIn(value, original.substring(start, end)));
        copied = end;
    }

    private String standIn(long value, String name) {
        String text = "COALESCE(" + value + "," + (WIDE + originals.size()) + ")";
        originals.put(text, name);
        return text;
    }
}
