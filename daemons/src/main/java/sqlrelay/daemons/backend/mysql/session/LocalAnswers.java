package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.Diagnostics.Condition;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.mysql.MyCommand;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.mywire.Words;

/** Answers the commands that need no server, and refuses those that no server should see. */
final class LocalAnswers {
    private static final int LONGEST_TEXT = 4096;
    private static final int NO_DECIMALS = 39;

    /** SHOW WARNINGS or SHOW ERRORS. */
    private record Listing(boolean errorsOnly, long offset, long limit) {}

    private final SessionState session;
    private final Commands input;
    private final MyLink.Peer peer;

    LocalAnswers(SessionState session, MyLink.Peer peer) {
        this.session = session;
        this.input = session.input();
        this.peer = peer;
    }

    static RelayError hiddenKill() {
        return new RelayError(
                ErrorKind.UNSUPPORTED,
                "the relay takes KILL only as a statement of its own, with a connection id as a number",
                "",
                "Send KILL QUERY id or KILL CONNECTION id, without preparing it.");
    }

    /** Whether the next command is one that {@link #answer} answers from the client's conditions. */
    boolean listsConditions() {
        return input.code() == MyProtocol.COM_QUERY && mayBeLocal(input.text()) && listing() != null;
    }

    /** Deals with the next command, or returns false if that takes a server. */
    boolean answer(int status) {
        if (!input.isExecute() && refuse(input.screen(session.rules(), null), status)) {
            return true;
        }
        switch (input.code()) {
            case MyProtocol.COM_QUERY -> {
                return mayBeLocal(input.text()) && answerQuery(status);
            }
            case MyProtocol.COM_STMT_EXECUTE, MyProtocol.COM_STMT_BULK_EXECUTE -> {
                return refuse(faultOfExecute(), status);
            }
            case MyProtocol.COM_STMT_PREPARE -> {
                return refuse(session.statements().refusal(input.text().length()), status);
            }
            case MyProtocol.COM_INIT_DB,
                    MyProtocol.COM_FIELD_LIST,
                    MyProtocol.COM_REFRESH,
                    MyProtocol.COM_STATISTICS -> {
                return false;
            }
            case MyProtocol.COM_STMT_SEND_LONG_DATA -> {
                ClientStatement statement = session.statements().find(input.id());
                if (statement != null && statement.longDataError() == null) {
                    return false;
                }
                input.consume();
            }
            case MyProtocol.COM_STMT_CLOSE -> {
                session.statements().remove(input.id());
                input.consume();
            }
            case MyProtocol.COM_STMT_RESET -> resetStatement(status);
            case MyProtocol.COM_STMT_FETCH ->
                session.refuse(
                        session.statements().find(input.id()) == null
                                ? MyErrors.unknownStatement(input.id(), "mysqld_stmt_fetch")
                                : MyErrors.of(1421, "HY000", "The statement (" + input.id() + ") has no open cursor"),
                        status);
            case MyProtocol.COM_PING -> session.acknowledge(status);
            case MyProtocol.COM_RESET_CONNECTION -> {
                session.reset();
                session.acknowledge(session.idleStatus());
            }
            case MyProtocol.COM_SET_OPTION -> setOption(status);
            case MyProtocol.COM_PROCESS_KILL -> kill(Integer.toUnsignedLong(input.id()), false, status);
            default -> session.refuse(MyErrors.unknownCommand(), status);
        }
        return true;
    }

    /** Fails the next command, which no server has seen. */
    void refuseNext(RelayError reason, int status) {
        if (input.code() == MyProtocol.COM_STMT_SEND_LONG_DATA) {
            Objects.requireNonNull(session.statements().find(input.id())).setLongDataError(reason);
            input.consume();
            session.endAnswer(status);
        } else {
            if (input.code() == MyProtocol.COM_STMT_PREPARE) {
                session.statements().nextId(); // So that "the last statement" is not an earlier one.
            }
            session.refuse(reason, status);
        }
    }

    private boolean refuse(@Nullable RelayError fault, int status) {
        if (fault != null) {
            refuseNext(fault, status);
        }
        return fault != null;
    }

    private @Nullable RelayError faultOfExecute() {
        ClientStatement statement = session.statements().find(input.id());
        if (statement == null) {
            return MyErrors.unknownStatement(input.id(), "mysqld_stmt_execute");
        }
        if (!statement.accept(input.payload())) {
            return MyErrors.of(1210, "HY000", "Incorrect arguments to mysqld_stmt_execute");
        }
        RelayError lostData = statement.longDataError();
        statement.setLongDataError(null);
        return lostData != null ? lostData : input.screen(session.rules(), statement);
    }

    private void resetStatement(int status) {
        ClientStatement statement = session.statements().find(input.id());
        if (statement == null) {
            session.refuse(MyErrors.unknownStatement(input.id(), "mysqld_stmt_reset"), status);
        } else {
            statement.setLongDataError(null);
            session.acknowledge(status);
        }
    }

    private void setOption(int status) {
        int option = new MyReader(input.payload()).skip(1).int2();
        if (option > 1) {
            session.refuse(MyErrors.unknownCommand(), status);
        } else {
            session.allowMultiStatements(option == 0);
            session.diagnostics().setRowCount(-1);
            MyWriter.eof(session.output().out(), input.consume(), 0, status);
        }
    }

    /** Spares nearly all statements a reading. */
    private static boolean mayBeLocal(String sql) {
        if (sql.length() < 2 || sql.length() > LONGEST_TEXT) {
            return false;
        }
        int first = sql.charAt(0) | 0x20;
        return first < 'a' || first == 'k' || (first == 's' && (sql.charAt(1) | 0x20) == 'h');
    }

    private boolean answerQuery(int status) {
        Listing listing = listing();
        if (listing != null) {
            list(listing, status);
            return true;
        }
        if (!new Words(input.text(), session.rules().lexical()).is("kill")) {
            return false;
        }
        List<MyCommand> commands = MyCommand.parse(input.text(), session.rules());
        MyCommand.Kind kind = commands.size() == 1 ? commands.get(0).kind() : MyCommand.Kind.KILL_OTHER;
        if (kind == MyCommand.Kind.KILL_QUERY || kind == MyCommand.Kind.KILL_CONNECTION) {
            kill(commands.get(0).id(), kind == MyCommand.Kind.KILL_QUERY, status);
        } else {
            session.refuse(hiddenKill(), status);
        }
        return true;
    }

    private void kill(long connectionId, boolean queryOnly, int status) {
        boolean itself = connectionId == session.startup().connectionId();
        RelayError error = itself && queryOnly ? MyErrors.interrupted() : peer.kill(connectionId, queryOnly);
        if (error != null || itself) {
            session.refuse(error != null ? error : MyErrors.of(1927, "70100", "Connection was killed"), status);
        } else {
            session.acknowledge(status);
        }
    }

    private @Nullable Listing listing() {
        Words words = new Words(input.text(), session.rules().lexical());
        if (!words.take("show") || !words.is("warnings", "errors")) {
            return null;
        }
        boolean errorsOnly = words.is("errors");
        words.next();
        long offset = 0;
        long limit = words.take("limit") ? words.takeNumber() : Long.MAX_VALUE;
        if (limit != Long.MAX_VALUE && words.take(',')) {
            offset = limit;
            limit = words.takeNumber();
        }
        return offset >= 0 && limit >= 0 && words.takeEnd() ? new Listing(errorsOnly, offset, limit) : null;
    }

    private void list(Listing listing, int status) {
        Diagnostics diagnostics = session.diagnostics();
        List<MyColumn> columns = conditionColumns();
        ByteBuf out = session.output().out();
        int begun = MyWriter.begin(out);
        int sequence = MyWriter.end(out.writeByte(columns.size()), begun, input.consume());
        for (MyColumn column : columns) {
            sequence = column.write(out, sequence);
        }
        sequence = MyWriter.eof(out, sequence, 0, status);
        List<Condition> shown = diagnostics.conditions().stream()
                .filter(each -> !listing.errorsOnly() || each.level().equals(Diagnostics.ERROR))
                .skip(listing.offset())
                .limit(listing.limit())
                .toList();
        for (Condition condition : shown) {
            begun = MyWriter.begin(out);
            MyWriter.string(out, condition.level());
            MyWriter.string(out, condition.code());
            sequence = MyWriter.end(MyWriter.string(out, condition.message()), begun, sequence);
        }
        MyWriter.eof(out, sequence, 0, status);
        diagnostics.onListed();
        session.endAnswer(status);
    }

    private List<MyColumn> conditionColumns() {
        int collation = MySettings.resultsCollation(session.profile());
        int number = MyProtocol.UNSIGNED_FLAG | MyProtocol.BINARY_FLAG;
        return List.of(
                column("Level", collation, 28, MyProtocol.TYPE_VAR_STRING, 0),
                column("Code", MyProtocol.BINARY, 4, MyProtocol.TYPE_LONG, number),
                column("Message", collation, 2048, MyProtocol.TYPE_VAR_STRING, 0));
    }

    private static MyColumn column(String name, int collation, int length, int type, int flags) {
        int decimals = type == MyProtocol.TYPE_LONG ? 0 : NO_DECIMALS;
        return new MyColumn("", "", "", name, "", collation, length, type, flags | MyProtocol.NOT_NULL_FLAG, decimals);
    }
}
