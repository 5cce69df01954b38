package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.TYPE_VAR_STRING;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/**
 * A statement with its {@code x'..'} literals turned into parameters. MySQL's Connector/J pastes any string that holds a
 * quote or a backslash in that form, which PostgreSQL would store as zeros and ones and SQLite as a BLOB.
 */
record HexLiterals(SqlText sql, List<byte[]> values) {
    private static final Pattern LITERAL = Pattern.compile("[xX]'(\\p{XDigit}*+)'");

    /** Null if the statement is to go as written. */
    static @Nullable HexLiterals find(Context context, SqlText sql) {
        boolean isMisread = context.database == Database.POSTGRESQL
                || (context.database == Database.SQLITE
                        && context.client.label().equals("MySQL Connector/J"));
        String text = sql.text();
        if (!isMisread || !(sql.isQuery() || sql.changesRows()) || !(text.contains("x'") || text.contains("X'"))) {
            return null;
        }
        List<byte[]> values = new ArrayList<>();
        StringBuilder lifted = new StringBuilder();
        int copied = 0;
        for (Lexer lexer = new Lexer(text, context.database.rules()); lexer.next() != TokenKind.END; ) {
            Matcher hex = LITERAL.matcher(text).region(lexer.start(), lexer.end());
            if (hex.matches() && hex.group(1).length() % 2 == 0 && !text.startsWith("::", lexer.end())) {
                values.add(HexFormat.of().parseHex(hex.group(1)));
                boolean isNumbered = context.database.placeholders() == BoundSql.Style.NUMBERED;
                lifted.append(text, copied, lexer.start()).append(isNumbered ? " $" + values.size() + " " : " ? ");
                copied = lexer.end();
            }
        }
        return values.isEmpty()
                ? null
                : new HexLiterals(
                        sql.withText(lifted.append(text, copied, text.length()).toString()), values);
    }

    /** Each as bytes or as text, whichever its place calls for. */
    CompletableFuture<List<Value>> bind(Context context) {
        return context.turns
                .next()
                .thenCompose(session -> session.describe(sql.text(), List.of()))
                .thenApply(description -> IntStream.range(0, values.size())
                        .mapToObj(index -> Parameters.ofBytes(
                                values.get(index),
                                TYPE_VAR_STRING,
                                description.parameters().get(index),
                                context.variables.client()))
                        .toList());
    }
}
