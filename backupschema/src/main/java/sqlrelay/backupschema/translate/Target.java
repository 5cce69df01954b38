package sqlrelay.backupschema.translate;

import java.util.Locale;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.core.ValueType;

/** A kind of database as the receiver of another kind's tables: its types and their limits. */
enum Target {
    POSTGRESQL(63, 6, 1000, 10_485_760),
    MYSQL(64, 6, 65, 768),
    SQLITE(Integer.MAX_VALUE, 9, Integer.MAX_VALUE, Integer.MAX_VALUE),
    FIREBIRD(31, 4, 18, 1000),
    H2(256, 9, 100_000, 1_000_000),
    ORACLE(128, 9, 38, 1000),
    SQL_SERVER(128, 7, 38, 4000),
    STANDARD(128, 6, 31, 1000);

    /** As many digits as a double always keeps. */
    private static final int DOUBLE_DIGITS = 15;

    private static final int KEY_LENGTH = 190;
    private static final int MYSQL_SCALE = 30;
    private static final int LONGEST_CHAR = 255;

    /** In bytes. */
    final int longestName;

    private final int secondDigits;
    private final int decimalDigits;
    private final int longestVarchar;

    Target(int longestName, int secondDigits, int decimalDigits, int longestVarchar) {
        this.longestName = longestName;
        this.secondDigits = secondDigits;
        this.decimalDigits = decimalDigits;
        this.longestVarchar = longestVarchar;
    }

    static Target of(String kind) {
        return switch (kind) {
            case "postgresql", "mysql", "sqlite", "firebird", "h2", "oracle" -> valueOf(kind.toUpperCase(Locale.ROOT));
            case "freetds", "mssql" -> SQL_SERVER;
            default -> STANDARD;
        };
    }

    boolean foldsToUpperCase() {
        return this == FIREBIRD || this == H2 || this == ORACLE;
    }

    /** Otherwise an instant is stored as the time in UTC. */
    boolean hasZones() {
        return this != MYSQL && this != FIREBIRD && this != STANDARD;
    }

    /** Throws if no type here holds this value, which is in {@link Canonical} form. */
    void check(ValueType type, String value) {
        boolean isFloat = type == ValueType.REAL || type == ValueType.DOUBLE;
        if (isFloat
                && !Double.isFinite(Double.parseDouble(value))
                && this != POSTGRESQL
                && this != H2
                && this != FIREBIRD) {
            throw Canonical.refusal("this database has no " + value);
        } else if (Canonical.secondDigits(type, value) > secondDigits) {
            throw Canonical.refusal("this database keeps only " + secondDigits + " digits of a second");
        } else if (this == POSTGRESQL && value.indexOf('\0') >= 0) {
            throw Canonical.refusal("PostgreSQL's text can't hold a zero character");
        } else if (this == ORACLE && value.isEmpty()) {
            throw Canonical.refusal("Oracle would turn the empty string into NULL");
        }
    }

    /** Throws if no one type here holds all the numbers so far. */
    void checkDigits(Survey survey) {
        if (survey.wholeDigits + survey.scale > decimalDigits || (this == MYSQL && survey.scale > MYSQL_SCALE)) {
            throw Canonical.refusal(
                    "the column needs %d digits before the point and %d after, and this database has %d in all"
                            .formatted(survey.wholeDigits, survey.scale, decimalDigits));
        }
    }

    /** SQLite would round longer numbers, so they stay text. */
    boolean storesAsText(Survey survey) {
        return this == SQLITE && survey.column.type() == ValueType.DECIMAL && survey.longestNumber > DOUBLE_DIGITS;
    }

    /** The declared type, widened if the values need it. A key's column gets a type that can be indexed. */
    String typeFor(Survey survey, boolean isKey) {
        return switch (survey.column.type()) {
            case BOOLEAN -> this == SQL_SERVER ? "bit" : this == ORACLE ? "number(1)" : "boolean";
            case SMALLINT -> this == SQLITE ? "integer" : "smallint";
            case INTEGER -> "integer";
            case BIGINT -> this == SQLITE ? "integer" : this == ORACLE ? "number(19)" : "bigint";
            case DECIMAL -> storesAsText(survey) ? "text" : decimal(survey);
            case REAL -> this == ORACLE ? "binary_float" : this == MYSQL || this == FIREBIRD ? "float" : "real";
            case DOUBLE -> this == ORACLE ? "binary_double" : "double precision";
            case DATE -> "date";
            case TIME -> this == ORACLE ? text(survey, isKey) : "time" + precision();
            case TIMESTAMP -> timestamp();
            case TIMESTAMP_WITH_ZONE ->
                this == SQL_SERVER ? "datetimeoffset" : timestamp() + (hasZones() ? " with time zone" : "");
            case BINARY -> binary(survey, isKey);
            case UUID -> this == POSTGRESQL || this == H2 ? "uuid" : text(survey, true);
            case JSON -> this == POSTGRESQL && !isKey ? "json" : text(survey, isKey);
            case CHAR, VARCHAR, TEXT, UNKNOWN, INTERVAL, TIME_WITH_ZONE -> text(survey, isKey);
        };
    }

    private String precision() {
        return this == SQLITE || this == FIREBIRD || this == POSTGRESQL ? "" : "(" + secondDigits + ")";
    }

    private String timestamp() {
        return (this == MYSQL ? "datetime" : this == SQL_SERVER ? "datetime2" : "timestamp") + precision();
    }

    private String decimal(Survey survey) {
        Field column = survey.column;
        if (column.size() == 0 && (this == POSTGRESQL || this == SQLITE)) {
            return "numeric";
        }
        int declaredScale = column.size() == 0 ? 6 : column.scale();
        int scale = Math.max(
                survey.scale, Math.min(Math.min(declaredScale, MYSQL_SCALE), decimalDigits - survey.wholeDigits));
        int whole = Math.max(survey.wholeDigits, column.size() == 0 ? 32 : column.size() - column.scale());
        return "numeric(" + Math.max(1, Math.min(decimalDigits, whole + scale)) + "," + scale + ")";
    }

    private String text(Survey survey, boolean isKey) {
        ValueType type = survey.column.type();
        int declared = type == ValueType.CHAR || type == ValueType.VARCHAR ? survey.column.size() : 0;
        int length = Math.max(survey.longest, declared);
        if (declared == 0 || length > longestVarchar) {
            if (!isKey || this == POSTGRESQL || this == SQLITE || this == H2) {
                return longText();
            }
            length = Math.max(survey.longest, KEY_LENGTH);
        }
        String word = type == ValueType.CHAR && length <= LONGEST_CHAR ? "char(" : "varchar(";
        return switch (this) {
            case FIREBIRD -> word + length + ") character set utf8";
            case ORACLE -> word + length + " char)";
            case SQL_SERVER -> "n" + word + length + ")";
            default -> word + length + ")";
        };
    }

    private String longText() {
        return switch (this) {
            case POSTGRESQL, SQLITE -> "text";
            case MYSQL -> "longtext";
            case FIREBIRD -> "blob sub_type text character set utf8";
            case H2 -> "varchar";
            case SQL_SERVER -> "nvarchar(max)";
            case ORACLE, STANDARD -> "clob";
        };
    }

    private String binary(Survey survey, boolean isKey) {
        String length = "(" + Math.max(survey.longest / 2, KEY_LENGTH) + ")";
        return switch (this) {
            case POSTGRESQL -> "bytea";
            case SQLITE -> "blob";
            case H2 -> "varbinary";
            case MYSQL -> isKey ? "varbinary" + length : "longblob";
            case FIREBIRD -> isKey ? "varchar" + length + " character set octets" : "blob";
            case ORACLE -> isKey ? "raw" + length : "blob";
            case SQL_SERVER -> "varbinary" + (isKey ? length : "(max)");
            case STANDARD -> isKey ? "varbinary" + length : "blob";
        };
    }
}
