package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.MemberRun;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.route.Upload;

/** The client's statement, or one in its place, on one member. */
final class Run extends MemberRun<PgTurn, PgLeg> implements Replies {
    enum Purpose {
        /** Its outcome is the statement's. */
        FORWARD,
        /** The policy is given its outcome. */
        RUN,
        /** It only learns the statement's columns. */
        ADOPT
    }

    private final Purpose purpose;
    private final Collected collected;
    private @Nullable Prepared beingParsed;

    Run(PgTurn turn, PgLeg leg, Purpose purpose, String sql, @Nullable List<Integer> parameters, Rows rows) {
        super(turn, leg, purpose == Purpose.FORWARD, sql, parameters, rows);
        this.purpose = purpose;
        this.collected = new Collected(leg, !isForwarded);
    }

    @Override
    protected void send() {
        ByteBuf out = isForwarded ? turn.newRequest() : Transport.ALLOCATOR.ioBuffer();
        writeRequest(out);
        leg.ask(out, this);
    }

    @Override
    public @Nullable ByteBuf streamsTo() {
        return isForwarded ? turn.out() : null;
    }

    @Override
    public boolean takeWhole(ByteBuf answer) {
        int rowsEnd = isForwarded ? turn.endOfOwedRows(answer) : -1;
        if (rowsEnd < 0) {
            return false;
        }
        int start = answer.readerIndex();

        if (turn.owesDescription) {
            leg.renumber(answer, WholeAnswer.descriptionAt(answer, turn.owesParse, turn.owesBind));
        }
        beingParsed = null;
        collected.onMessage(PgProtocol.COMMAND_COMPLETE, answer.readerIndex(rowsEnd));
        turn.showWhole(answer.setIndex(start, rowsEnd));
        return true;
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.DATA_ROW -> {
                if (rows == Rows.SHOW) {
                    turn.showRow(message);
                } else if (rows == Rows.KEEP) {
                    collected.onMessage(type, message);
                }
            }
            case PgProtocol.COPY_IN -> {
                Upload upload = onDataWanted();
                if (upload != null) {
                    turn.askForData(upload, message);
                }
            }
            case PgProtocol.PARAMETER_DESCRIPTION ->
                turn.onParameterTypes(
                        new PgReader(message)
                                .types().stream().map(leg.objectIds()::toClient).toList(),
                        purpose);
            case PgProtocol.COMMAND_COMPLETE, PgProtocol.EMPTY_QUERY, PgProtocol.PORTAL_SUSPENDED ->
                collected.onMessage(type, message);
            case PgProtocol.ERROR -> {
                collected.onMessage(type, message);
                onError();
            }
            default -> {
                beingParsed = type == PgProtocol.PARSE_COMPLETE ? null : beingParsed;
                if (type == PgProtocol.ROW_DESCRIPTION) {
                    leg.renumber(message, message.readerIndex());
                }
                if (type == PgProtocol.ROW_DESCRIPTION && describes()) {
                    turn.adopt(Collected.copyOf(message));
                }
                if (rows == Rows.SHOW) {
                    turn.show(type, message);
                }
            }
        }
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        if (beingParsed != null) {
            leg.prepared.remove(beingParsed.name, beingParsed);
        }
        super.onEnd(lost);
    }

    @Override
    protected Outcome outcome(@Nullable RelayError lost) {
        return collected.outcome(lost);
    }

    @Override
    public void write(ByteBuf data) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(PgProtocol.HEADER + data.readableBytes());
        int begun = PgWriter.begin(out, PgProtocol.COPY_DATA);
        PgWriter.end(out.writeBytes(data), begun);
        leg.write(out);
    }

    @Override
    protected void endData(@Nullable RelayError failure) {
        if (failure == null) {
            ByteBuf out = Transport.ALLOCATOR.ioBuffer();
            PgWriter.empty(out, PgProtocol.COPY_DONE);
            leg.write(out);
        } else {
            leg.failCopy(failure.getMessage().replace(PgLeg.COPY_FAILED, ""));
        }
    }

    /** Writes the extended protocol's messages for SQL in the statement's place, with its result in text. */
    static void writeRead(ByteBuf out, PgLeg leg, Portal portal, String sql, @Nullable List<Integer> parameters) {
        PgWriter.parse(out, "", sql, leg.typesOf(portal.statement, parameters));
        portal.writeBind(out, "", "", parameters, true);
        PgWriter.describe(out, PgProtocol.PORTAL, "");
        PgWriter.execute(out, "");
        PgWriter.empty(out, PgProtocol.SYNC);
    }

    private boolean describes() {
        return purpose == Purpose.ADOPT || turn.isDescription();
    }

    private void writeRequest(ByteBuf out) {
        Portal portal = turn.portal;
        if (turn.functionCall != null) {
            out.writeBytes(turn.functionCall);
        } else if (portal != null && portal.leg == leg) {
            writeEnd(out, portal.name, turn.isDescription(), !turn.isDescription());
        } else if (describes()) {
            String name = prepare(out);
            if (isForwarded && turn.owesBind && portal != null) {
                // Only to have the values checked: they may choose another member once it is executed.
                portal.writeBind(out, portal.name, name, null, false);
                PgWriter.close(out, PgProtocol.PORTAL, portal.name);
            }
            // A member whose pool is full can still answer a lone Parse, for which some drivers block.
            if (purpose == Purpose.ADOPT || turn.owesColumns()) {
                PgWriter.describe(out, PgProtocol.STATEMENT, name);
            }
            PgWriter.empty(out, PgProtocol.SYNC);
        } else if (portal == null || turn.isCopy()) {
            PgWriter.text(out, PgProtocol.QUERY, sql); // A Sync would be lost in the data of a COPY.
        } else {
            boolean maySuspend = isForwarded && turn.limit > 0 && turn.outlastsSync;
            String name = maySuspend ? portal.name : "";
            portal.writeBind(out, name, prepare(out), parameters, false);
            portal.leg = maySuspend ? leg : null;
            writeEnd(out, name, rows == Rows.SHOW && turn.owesColumns(), true);
        }
    }

    private void writeEnd(ByteBuf out, String portal, boolean describe, boolean execute) {
        if (describe) {
            PgWriter.describe(out, PgProtocol.PORTAL, portal);
        }
        if (execute) {
            PgWriter.execute(out, portal);
            out.setInt(out.writerIndex() - Integer.BYTES, isForwarded ? turn.limit : 0);
        }
        PgWriter.empty(out, PgProtocol.SYNC);
    }

    /** Writes a Parse unless the member has the statement, and gives its name there. */
    private String prepare(ByteBuf out) {
        Prepared statement = turn.statement;
        boolean isKept = statement.isOpen && parameters == null && sql.equals(statement.text.sql());
        String name = isKept ? statement.name : "";
        if (name.isEmpty() || leg.prepared.put(name, statement) != statement) {
            PgWriter.parse(out, name, sql, leg.typesOf(statement, parameters));
            beingParsed = name.isEmpty() ? null : statement;
        }
        return name;
    }
}
