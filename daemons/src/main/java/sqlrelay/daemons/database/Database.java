package sqlrelay.daemons.database;

import sqlrelay.config.ConnectString;
import sqlrelay.config.TransactionModel;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.LexicalRules;

/** What the relay must know of each kind of database. {@link Databases#of} picks an instance's. */
public enum Database {
    POSTGRESQL("postgresql", LexicalRules.POSTGRESQL, "$1", "nextval('%s')", TransactionModel.EXPLICIT, ""),
    MYSQL("mysql", LexicalRules.MYSQL, "?", "", TransactionModel.EXPLICIT_DEFERRED, ""),
    SQLITE("sqlite", LexicalRules.SQLITE, ":*", "", TransactionModel.NONE, ""),
    FIREBIRD("firebird", LexicalRules.STANDARD, "?", "next value for %s", TransactionModel.IMPLICIT, "rdb$database"),
    // H2 has PostgreSQL's dollar quotes and nested comments.
    H2("h2", LexicalRules.POSTGRESQL, "?", "next value for %s", TransactionModel.EXPLICIT, ""),
    ORACLE("oracle", LexicalRules.ORACLE, ":*", "%s.nextval", TransactionModel.IMPLICIT, "dual"),
    SQL_SERVER("freetds", LexicalRules.SQL_SERVER, "@*", "next value for %s", TransactionModel.EXPLICIT_ERROR, ""),
    SYBASE("sap", LexicalRules.SQL_SERVER, "@*", "", TransactionModel.EXPLICIT_ERROR, ""),
    DB2("db2", LexicalRules.STANDARD, "?", "(nextval for %s)", TransactionModel.IMPLICIT, "sysibm.sysdummy1"),
    INFORMIX("informix", LexicalRules.STANDARD, "?", "%s.nextval", TransactionModel.IMPLICIT, "sysmaster:sysdual"),
    /** Any other database with a JDBC driver. */
    OTHER("jdbc", LexicalRules.STANDARD, "?", "", TransactionModel.EXPLICIT, "");

    private final String identify;

    @SuppressWarnings("ImmutableEnumChecker") // A record of constants.
    private final LexicalRules rules;

    private final String bindFormat;
    private final String nextvalFormat;
    private final TransactionModel transactionModel;
    private final String oneRowTable;

    Database(
            String identify,
            LexicalRules rules,
            String bindFormat,
            String nextvalFormat,
            TransactionModel transactionModel,
            String oneRowTable) {
        this.identify = identify;
        this.rules = rules;
        this.bindFormat = bindFormat;
        this.nextvalFormat = nextvalFormat;
        this.transactionModel = transactionModel;
        this.oneRowTable = oneRowTable;
    }

    /** The name that sqlrclient clients are told. */
    public String identify() {
        return identify;
    }

    public LexicalRules rules() {
        return rules;
    }

    /** The placeholders that a session's requests use. */
    public BoundSql.Style placeholders() {
        return this == POSTGRESQL ? BoundSql.Style.NUMBERED : BoundSql.Style.ANONYMOUS;
    }

    /** The placeholder style that sqlrclient clients are told. */
    public String bindFormat() {
        return bindFormat;
    }

    /** A template for a sequence's next value, or empty. */
    public String nextvalFormat() {
        return nextvalFormat;
    }

    /** The model that {@code transactionmodel="native"} stands for. */
    public TransactionModel transactionModel() {
        return transactionModel;
    }

    /** Whether the word "database" means a schema here, rather than a catalog. */
    public boolean databaseIsSchema() {
        return this == ORACLE || this == DB2;
    }

    public String pingSql() {
        return select("1");
    }

    /** A query for the value of one expression. */
    public String select(String expression) {
        return "select " + expression + (oneRowTable.isEmpty() ? "" : " from " + oneRowTable);
    }

    /** The query for a connection's last generated id, or empty if the database has none. */
    public String lastInsertIdSql(ConnectString keys) {
        String function = keys.get("lastinsertidfunction")
                .orElse(
                        switch (this) {
                            case POSTGRESQL -> "lastval()";
                            case MYSQL -> "last_insert_id()";
                            case SQLITE -> "last_insert_rowid()";
                            case SQL_SERVER, SYBASE -> "@@identity";
                            case DB2 -> "identity_val_local()";
                            case INFORMIX -> "dbinfo('sqlca.sqlerrd1')";
                            case FIREBIRD, H2, ORACLE, OTHER -> "";
                        });
        return function.isEmpty() ? "" : select(function);
    }

    /** An identifier that stands for exactly this name. */
    public String quote(String name) {
        return switch (rules.family()) {
            case MYSQL -> "`" + name.replace("`", "``") + "`";
            case SQL_SERVER -> "[" + name.replace("]", "]]") + "]";
            case STANDARD, POSTGRESQL, SQLITE, ORACLE -> '"' + name.replace("\"", "\"\"") + '"';
        };
    }
}
