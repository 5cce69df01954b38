package sqlrelay.federation.algebra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Numerics;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** A kind of SQL that plans are written in, and the types that it treats as PostgreSQL does. */
public enum Dialect {
    POSTGRES,
    /** Here and in SQLite a char(n) has no padding. */
    MYSQL,
    SQLITE,
    /** What every other database agrees on: comparing and adding up exact numbers. */
    STANDARD,
    ENGINE;

    /** The most digits that the engine keeps in a long. */
    public static final int LONG_DIGITS = 18;

    /** MySQL sorts and groups by the first 1024 bytes alone. */
    private static final int LONGEST_MYSQL_KEY = 255;

    private static final Pattern ORDINARY_MOMENT = Pattern.compile("[1-9]\\d{3}-[\\d :.-]+");

    public static Dialect of(Database database) {
        return switch (database) {
            case POSTGRESQL -> POSTGRES;
            case MYSQL -> MYSQL;
            case SQLITE -> SQLITE;
            default -> STANDARD;
        };
    }

    /** How the engine stores a type. What it has no exact match for, it keeps as PostgreSQL's text. */
    public static String engineType(Type type) {
        if (type.isFixed()) {
            return "DECIMAL(" + engineDigits(type) + "," + type.scale() + ")";
        }
        return switch (type.kind()) {
            case BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, DATE, TIMESTAMP ->
                type.kind().name();
            default -> "VARCHAR";
        };
    }

    public static int engineDigits(Type fixed) {
        return fitsLong(fixed) ? LONG_DIGITS : Type.MOST_DIGITS;
    }

    public static boolean fitsLong(Type fixed) {
        return fixed.precision() <= LONG_DIGITS && fixed.scale() < LONG_DIGITS;
    }

    /** Whether it has every clause and can group by any expression. */
    public boolean isComplete() {
        return this == POSTGRES || this == ENGINE;
    }

    public boolean computesWith(Type type) {
        return switch (this) {
            case POSTGRES, ENGINE -> true;
            case MYSQL ->
                type.isInteger()
                        || (type.isFixed() && type.scale() <= 30)
                        || type.isString()
                        || EnumSet.of(Kind.BOOL, Kind.FLOAT8, Kind.DATE, Kind.TIMESTAMP)
                                .contains(type.kind());
            case SQLITE -> type.isInteger() || type.isString() || type.is(Kind.BOOL);
            case STANDARD -> type.isInteger() || type.isFixed();
        };
    }

    public boolean sortsBy(Type type) {
        return this != MYSQL || !type.isString() || (type.precision() > 0 && type.precision() <= LONGEST_MYSQL_KEY);
    }

    /** A literal, if it has one for this value. */
    public Optional<String> literal(@Nullable String text, Type type) {
        if (this == POSTGRES) {
            boolean isBare = text != null && type.is(Kind.INT4) && !text.startsWith("-");
            return Optional.of(
                    isBare
                            ? requireNonNull(text)
                            : type.is(Kind.UNKNOWN) ? quoted(text) : parenthesized(quoted(text) + type.castSuffix()));
        }
        if (this == ENGINE) {
            return Optional.of("CAST(" + quoted(text == null ? null : Texts.toEngine(text, type)) + " AS "
                    + engineType(type) + ")");
        }
        if (text == null || !computesWith(type)) {
            return computesWith(type) ? Optional.of("NULL") : Optional.empty();
        }
        if (type.isString()) {
            return Optional.of(quoted(type.is(Kind.BPCHAR) ? Texts.withoutPadding(text) : text));
        }
        if (type.isMoment()) {
            return Optional.of(type.kind() + " '" + text + "'")
                    .filter(any -> ORDINARY_MOMENT.matcher(text).matches());
        }
        if (type.is(Kind.BOOL)) {
            return Optional.of(text.equals("t") ? "TRUE" : "FALSE");
        }
        String number = type.isFloat() && !text.contains("e") ? text + "e0" : text;
        return Optional.of(text.startsWith("-") ? "(" + number + ")" : number).filter(any -> Numerics.isFinite(text));
    }

    /** A string that reads the same under any setting about backslashes. */
    public String quoted(@Nullable String text) {
        if (text == null) {
            return "NULL";
        }
        String plain = "'" + text.replace("'", "''") + "'";
        if (text.indexOf('\\') < 0) {
            return plain;
        }
        return switch (this) {
            case POSTGRES -> "E" + plain.replace("\\", "\\\\");
            case MYSQL -> "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
            case SQLITE, STANDARD, ENGINE -> plain;
        };
    }

    /** A source's form of a value that compares byte by byte where it is text; nothing if it has none. */
    public Optional<String> bytewise(String sql, Type type, Form form) {
        if (!computesWith(type)) {
            return Optional.empty();
        }
        if (!type.isString() || this == POSTGRES) {
            return Optional.of(sql);
        }
        // A SQLite file may be in UTF-16, whose bytes sort otherwise.
        return this == MYSQL
                ? Optional.of("CAST(" + sql + " AS BINARY)")
                : Optional.of("(" + sql + " COLLATE BINARY)").filter(any -> form != Form.ORDER);
    }

    private static String parenthesized(String literal) {
        return literal.endsWith("\"") ? "(" + literal + ")" : literal;
    }
}
