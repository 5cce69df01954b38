package sqlrelay.sqlrsh.query;

import java.util.List;
import picocli.CommandLine.Command;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.TransactionState;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.StandardStreams;
import sqlrelay.sqlrsh.tool.TableName;

/** The {@code fields} command. */
@Command(
        name = "fields",
        description = "Prints the names of a table's columns, with commas between.",
        customSynopsis = {"fields " + ConnectionOptions.WORDS + " TABLE", "       fields OPTIONS TABLE"},
        modelTransformer = ConnectionOptions.Parsing.class)
public final class Fields extends OneShot {
    private String table = "";

    public Fields() {
        super("fields");
    }

    @Override
    void prepare() {
        table = options.takeOperand("TABLE");
    }

    @Override
    void run(RelayConnection connection) {
        Style style = new Style().terminal(StandardStreams.OUT.isTerminal());
        Format.CSV.open(columns(connection), out, style).finish();
    }

    /** The command shell has eaten any quotes, so {@code Orders} or {@code order} may also be a name to the letter. */
    private List<Column> columns(RelayConnection connection) {
        try {
            return TableName.parse(table, connection.lexicalRules()).columns(connection);
        } catch (RelayError asWritten) {
            if (asWritten.kind() != ErrorKind.DATABASE) {
                throw asWritten;
            }
            try {
                if (connection.transactionState() == TransactionState.FAILED) {
                    connection.rollback();
                }
                return TableName.literal(table, connection.lexicalRules()).columns(connection);
            } catch (RelayError toTheLetter) {
                throw asWritten;
            }
        }
    }
}
