package sqlrelay.daemons.route.mysql;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.route.MemberRun;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.route.Upload;

/** The client's statement, or one in its place, on one member. */
final class Run extends MemberRun<MyTurn, MyLeg> implements Replies {
    /** A link takes this for the statement that it was last asked to prepare, so that need not be waited for. */
    private static final int LAST_PREPARED = -1;

    private static final int CHUNK_BYTES = 1 << 20;

    private final Collected collected;
    private boolean showsDefinitions;
    private int fileSequence;

    Run(MyTurn turn, MyLeg leg, boolean isForwarded, String sql, @Nullable List<Integer> parameters, Rows rows) {
        super(turn, leg, isForwarded, sql, parameters, rows);
        collected = new Collected(leg, turn.command, rows == Rows.KEEP);
    }

    @Override
    public int command() {
        return turn.command;
    }

    @Override
    protected void send() {
        turn.restoreDiagnostics();
        Prepared statement = turn.statement;
        Integer id = statement == null || !isKept() ? null : leg.prepared.get(statement);
        if (statement != null && id == null && !turn.canPrepareAgain()) {
            refuse(MyErrors.of(1615, "HY000", "Prepared statement needs to be re-prepared"));
            return;
        }

        if (turn.bindings != null && id == null) {
            ByteBuf prepare = Transport.ALLOCATOR.ioBuffer();
            MyWriter.command(prepare, MyProtocol.COM_STMT_PREPARE, sql);
            leg.ask(prepare, new Preparing());
        }
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        writeRequest(out, id == null ? LAST_PREPARED : id);
        leg.ask(out, this);
    }

    @Override
    public void onPayload(Part part, ByteBuf payload, boolean isLast) {
        if (part == Part.FILE_REQUEST) {
            onFileRequest(payload);
            return;
        }
        collected.onPayload(part, payload, isLast);
        if (part == Part.PREPARED) {
            remember(payload);
        } else if (part == Part.ERROR) {
            onError();
        }
        if (rows == Rows.SHOW) {
            show(part, payload, isLast);
        }
    }

    @Override
    public void write(ByteBuf data) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(data.readableBytes() + MyProtocol.HEADER);
        while (data.isReadable()) {
            int begun = MyWriter.begin(out);
            fileSequence = MyWriter.end(
                    out.writeBytes(data, Math.min(CHUNK_BYTES, data.readableBytes())), begun, fileSequence);
        }
        leg.write(out);
    }

    /** The protocol has no way to fail a file but to hang up. */
    @Override
    protected void endData(@Nullable RelayError failure) {
        if (failure == null) {
            leg.endFile(fileSequence);
        } else {
            leg.breakOff(failure);
        }
    }

    @Override
    protected Outcome outcome(@Nullable RelayError lost) {
        return collected.outcome(lost, isForwarded ? "" : verb());
    }

    private String verb() {
        Lexer lexer = new Lexer(sql, LexicalRules.MYSQL);
        lexer.next();
        return lexer.text().toUpperCase(Locale.ROOT);
    }

    private boolean isKept() {
        return parameters == null && sql.equals(turn.sql());
    }

    private void writeRequest(ByteBuf out, int id) {
        if (turn.bindings != null) {
            turn.bindings.write(out, id, parameters, isForwarded);
            if (!isKept()) {
                MyWriter.command(out, MyProtocol.COM_STMT_CLOSE, LAST_PREPARED);
            }
        } else if (turn.payload != null) {
            int begun = MyWriter.begin(out);
            out.writeBytes(turn.payload);
            if (command() == MyProtocol.COM_STMT_FETCH) {
                out.setIntLE(begun + MyProtocol.HEADER + 1, id);
            }
            MyWriter.end(out, begun, 0);
        } else {
            MyWriter.command(out, command(), sql);
        }
    }

    private void remember(ByteBuf prepared) {
        if (turn.statement != null && isKept()) {
            Integer older = leg.prepared.put(
                    turn.statement, new MyReader(prepared).skip(1).int4());
            if (older != null) {
                leg.closeStatement(older);
            }
        }
    }

    private void show(Part part, ByteBuf payload, boolean isLast) {
        switch (part) {
            case RESULT, PREPARED -> {
                showsDefinitions = turn.openResult();
                if (showsDefinitions) {
                    turn.show(part, payload);
                }
            }
            case DEFINITION, DEFINITIONS_END -> {
                if (showsDefinitions) {
                    turn.show(part, payload);
                }
                if (isLast && command() == MyProtocol.COM_STMT_EXECUTE) {
                    turn.onCursor(leg);
                }
            }
            case ROW, TEXT -> turn.show(part, payload);
            case OK, ROWS_END -> {
                if (!isLast) {
                    turn.show(part, payload);
                }
            }
            case ERROR, FILE_REQUEST -> {}
        }
    }

    private void onFileRequest(ByteBuf request) {
        fileSequence = leg.nextSequence();
        Upload upload = onDataWanted();
        if (upload != null) {
            turn.askForFile(upload, request);
        }
    }

    /** Its error comes before that of the execution behind it, and is the one that counts. */
    private final class Preparing extends Collected {
        Preparing() {
            super(leg, MyProtocol.COM_STMT_PREPARE, false);
        }

        @Override
        public void onPayload(Part part, ByteBuf payload, boolean isLast) {
            if (part == Part.PREPARED) {
                remember(payload);
            } else if (part == Part.ERROR) {
                Run.this.onPayload(part, payload, false);
            }
        }
    }
}
