package sqlrelay.client.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.RowIdLifetime;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;

/** The {@link DatabaseMetaData} answers that need no round trip. A limit is 0, for unknown, and what isn't listed is false. */
final class Capabilities {
    private static final Set<String> ALWAYS_TRUE = Set.of("""
            allProceduresAreCallable allTablesAreSelectable isCatalogAtStart locatorsUpdateCopy nullPlusNonNullIsNull
            supportsANSI92EntryLevelSQL supportsAlterTableWithAddColumn supportsAlterTableWithDropColumn
            supportsBatchUpdates supportsColumnAliasing supportsCorrelatedSubqueries supportsExpressionsInOrderBy
            supportsGetGeneratedKeys supportsGroupBy supportsGroupByBeyondSelect supportsGroupByUnrelated
            supportsIntegrityEnhancementFacility supportsLikeEscapeClause supportsLimitedOuterJoins
            supportsMinimumSQLGrammar supportsMultipleResultSets supportsMultipleTransactions supportsNonNullableColumns
            supportsOpenCursorsAcrossCommit supportsOpenStatementsAcrossCommit supportsOpenStatementsAcrossRollback
            supportsOrderByUnrelated supportsOuterJoins supportsSavepoints supportsSubqueriesInComparisons
            supportsSubqueriesInExists supportsSubqueriesInIns supportsTableCorrelationNames supportsTransactions
            supportsUnion supportsUnionAll""".split("\\s"));

    private Capabilities() {}

    static Object of(Method method, @Nullable Object[] arguments, Product product) {
        String name = method.getName();
        return switch (name) {
            case "getDatabaseProductName" -> product.productName;
            case "getDriverName" -> "SQL Relay JDBC driver";
            case "getDriverVersion" -> RelayConnection.clientVersion();
            case "getDriverMajorVersion" -> Product.versionPart(RelayConnection.clientVersion(), 0);
            case "getDriverMinorVersion" -> Product.versionPart(RelayConnection.clientVersion(), 1);
            case "getJDBCMajorVersion" -> 4;
            case "getJDBCMinorVersion" -> 2;
            case "getIdentifierQuoteString" -> product.quoteMark();
            case "getSearchStringEscape" -> "\\";
            case "getCatalogSeparator" -> ".";
            case "getCatalogTerm" -> "database";
            case "getSchemaTerm" -> "schema";
            case "getProcedureTerm" -> "procedure";
            case "getSQLStateType" -> DatabaseMetaData.sqlStateSQL;
            case "getRowIdLifetime" -> RowIdLifetime.ROWID_UNSUPPORTED;
            case "getResultSetHoldability" -> ResultSet.HOLD_CURSORS_OVER_COMMIT;
            case "getMaxLogicalLobSize" -> 0L;
            default ->
                method.getReturnType() == boolean.class
                        ? holds(name, arguments, product)
                        : method.getReturnType() == int.class ? (Object) 0 : "";
        };
    }

    private static boolean holds(String name, @Nullable Object[] arguments, Product product) {
        boolean ddlCommits = product == Product.MYSQL || product == Product.ORACLE || product == Product.H2;
        boolean ignoresCase = product.folding == Product.Folding.NONE;
        return switch (name) {
            case "storesLowerCaseIdentifiers" -> product.folding == Product.Folding.LOWER;
            case "storesUpperCaseIdentifiers" -> product.folding == Product.Folding.UPPER;
            case "storesMixedCaseIdentifiers", "storesMixedCaseQuotedIdentifiers" -> ignoresCase;
            case "supportsMixedCaseQuotedIdentifiers" -> !ignoresCase;
            case "nullsAreSortedHigh" -> product.sortsNullsHigh;
            case "nullsAreSortedLow" -> !product.sortsNullsHigh;
            case "dataDefinitionCausesTransactionCommit", "supportsDataManipulationTransactionsOnly" -> ddlCommits;
            case "supportsDataDefinitionAndDataManipulationTransactions" -> !ddlCommits;
            case "supportsStoredProcedures",
                    "supportsStoredFunctionsUsingCallSyntax",
                    "supportsSelectForUpdate",
                    "supportsSubqueriesInQuantifieds" -> product != Product.SQLITE;
            case "supportsFullOuterJoins" ->
                product != Product.MYSQL && product != Product.H2 && product != Product.SYBASE;
            case "supportsRefCursors" -> product == Product.POSTGRESQL || product == Product.ORACLE;
            case "supportsTransactionIsolationLevel" -> !isFirst(arguments, Connection.TRANSACTION_NONE);
            case "supportsResultSetType" -> !isFirst(arguments, ResultSet.TYPE_SCROLL_SENSITIVE);
            case "supportsResultSetHoldability" -> isFirst(arguments, ResultSet.HOLD_CURSORS_OVER_COMMIT);
            case "supportsResultSetConcurrency" ->
                !isFirst(arguments, ResultSet.TYPE_SCROLL_SENSITIVE)
                        && Objects.equals(arguments[1], ResultSet.CONCUR_READ_ONLY);
            default ->
                ALWAYS_TRUE.contains(name)
                        || (name.startsWith("supportsSchemasIn") && product.hasSchemas())
                        || (name.startsWith("supportsCatalogsIn") && product.hasCatalogs());
        };
    }

    private static boolean isFirst(@Nullable Object[] arguments, int value) {
        return Objects.equals(arguments[0], value);
    }
}
