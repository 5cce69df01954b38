package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.classify.mysql.PlainText;
import sqlrelay.daemons.session.Link;

/** One statement's raw text with what has been found out about it. A prepared statement keeps it between runs. */
public final class Text {
    private final String sql;
    private final int offset;
    private final Control control;

    private @Nullable Object memo;

    public Text(String sql, Link.Reading reading) {
        this(sql, 0, ControlReader.read(sql, reading.rules()));
    }

    private Text(String sql, int offset, Control control) {
        this.sql = sql;
        this.offset = offset;
        this.control = control;
    }

    /** A script that can't be cut into statements, and so is the policy's. */
    public static Text whole(String sql) {
        return new Text(sql, 0, Control.DATA);
    }

    /** Stands for PostgreSQL's FunctionCall message, which has no SQL. */
    public static Text functionCall() {
        return new Text("", 0, Control.of(Control.Kind.FUNCTION_CALL));
    }

    /** The statements of a text, each with the comments before it. There is at least one, which may be empty. */
    public static List<Text> split(String sql, Link.Reading reading) {
        int semicolon = sql.indexOf(';');
        if (semicolon < 0 || semicolon == sql.length() - 1) {
            return List.of(new Text(sql, reading));
        }
        String masked = SecondBytes.mask(sql, reading.characterSet(), reading.rules());
        PlainText.requireOneSplit(masked, reading.rules());
        List<StatementSplitter.Statement> statements = StatementSplitter.split(masked, reading.rules());
        if (statements.size() < 2) {
            return List.of(new Text(sql, reading));
        }
        List<Text> texts = new ArrayList<>();
        int from = 0;
        for (StatementSplitter.Statement statement : statements) {
            int to = statement.terminated() ? statement.next() - 1 : sql.length();
            String one = sql.substring(from, to);
            texts.add(new Text(one, from, ControlReader.read(one, reading.rules())));
            from = statement.next();
        }
        return texts;
    }

    public String sql() {
        return sql;
    }

    /** Where it starts in the text that the client sent. */
    public int offset() {
        return offset;
    }

    /** See {@link Bound#memo}. */
    public @Nullable Object memo() {
        return memo;
    }

    public void setMemo(Object memo) {
        this.memo = memo;
    }

    public Control control() {
        return control;
    }
}
