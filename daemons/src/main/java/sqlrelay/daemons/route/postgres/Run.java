package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.route.Upload;

/** The client's statement, or one in its place, on one member. */
final class Run extends Collected implements Leg.Job, Upload.Target {
    enum Purpose {
        /** Its outcome is the statement's. */
        FORWARD,
        /** The policy is given its outcome. */
        RUN,
        /** It only learns the statement's columns. */
        ADOPT
    }

    private final PgTurn turn;
    private final Purpose purpose;
    private final String sql;
    private final @Nullable List<Integer> parameters;
    private final Rows rows;
    private @Nullable Upload upload;
    private @Nullable Prepared beingParsed;
    private boolean started;
    private boolean awaitsData;

    Run(PgTurn turn, PgLeg leg, Purpose purpose, String sql, @Nullable List<Integer> parameters, Rows rows) {
        super(leg);
        this.turn = turn;
        this.purpose = purpose;
        this.sql = sql;
        this.parameters = parameters;
        this.rows = rows;
    }

    void takePartIn(Upload shared) {
        upload = shared;
        shared.add(this);
    }

    @Override
    public boolean isAlone() {
        return purpose == Purpose.FORWARD;
    }

    @Override
    public void start() {
        started = true;
        leg.countClientStatement(1);
        ByteBuf out = purpose == Purpose.FORWARD ? turn.newRequest() : Transport.ALLOCATOR.ioBuffer();
        writeRequest(out);
        leg.ask(out, this);
    }

    @Override
    public void refuse(RelayError reason) {
        onEnd(reason);
    }

    @Override
    public boolean wantsMore() {
        return rows != Rows.SHOW || turn.takesMore();
    }

    @Override
    public @Nullable ByteBuf streamsTo() {
        return purpose == Purpose.FORWARD ? turn.out() : null;
    }

    @Override
    public boolean takeWhole(ByteBuf answer) {
        int rowsEnd = purpose == Purpose.FORWARD ? turn.endOfOwedRows(answer) : -1;
        if (rowsEnd < 0) {
            return false;
        }
        int start = answer.readerIndex();
        int descriptionAt = start + (turn.owesParse ? PgProtocol.HEADER : 0) + (turn.owesBind ? PgProtocol.HEADER : 0);
        if (turn.owesDescription) {
            renumber(answer.readerIndex(descriptionAt), leg.objectIds());
        }
        beingParsed = null;
        super.onMessage(PgProtocol.COMMAND_COMPLETE, answer.readerIndex(rowsEnd));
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
                    super.onMessage(type, message);
                }
            }
            case PgProtocol.COPY_IN -> onCopyIn(message);
            case PgProtocol.PARAMETER_DESCRIPTION ->
                turn.onParameterTypes(
                        new PgReader(message)
                                .types().stream().map(leg.objectIds()::toClient).toList(),
                        purpose);
            case PgProtocol.COMMAND_COMPLETE, PgProtocol.EMPTY_QUERY, PgProtocol.PORTAL_SUSPENDED ->
                super.onMessage(type, message);
            case PgProtocol.ERROR -> {
                super.onMessage(type, message);
                awaitsData = false;
                if (upload != null) {
                    upload.fail(outcome(null));
                }
            }
            default -> {
                beingParsed = type == PgProtocol.PARSE_COMPLETE ? null : beingParsed;
                if (type == PgProtocol.ROW_DESCRIPTION) {
                    renumber(message, leg.objectIds());
                }
                if (type == PgProtocol.ROW_DESCRIPTION && describes()) {
                    turn.adopt(copyOf(message));
                }
                if (rows == Rows.SHOW) {
                    turn.show(type, message);
                }
            }
        }
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        leg.countClientStatement(started ? -1 : 0);
        if (beingParsed != null) {
            leg.prepared.remove(beingParsed.name, beingParsed);
        }
        awaitsData = false;
        if (lost != null && upload != null) {
            upload.fail(outcome(lost));
        }
        if (purpose == Purpose.FORWARD) {
            turn.finish(outcome(lost));
        } else {
            super.onEnd(lost);
        }
    }

    @Override
    public boolean takesInput() {
        return leg.takesInput();
    }

    @Override
    public void write(ByteBuf data) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(PgProtocol.HEADER + data.readableBytes());
        int begun = PgWriter.begin(out, PgProtocol.COPY_DATA);
        PgWriter.end(out.writeBytes(data), begun);
        leg.write(out);
    }

    @Override
    public void end(@Nullable RelayError failure) {
        if (!awaitsData) {
            return;
        }
        awaitsData = false;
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
        PgWriter.parse(out, "", sql, typesOf(leg, portal.statement, parameters));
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
            // A member whose pool is full can still answer a lone Parse, for which some drivers block.
            if (purpose == Purpose.ADOPT || turn.owesColumns()) {
                PgWriter.describe(out, PgProtocol.STATEMENT, name);
            }
            PgWriter.empty(out, PgProtocol.SYNC);
        } else if (portal == null || turn.isCopy()) {
            PgWriter.text(out, PgProtocol.QUERY, sql); // A Sync would be lost in the data of a COPY.
        } else {
            boolean maySuspend = purpose == Purpose.FORWARD && turn.limit > 0 && turn.outlastsSync;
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
            out.setInt(out.writerIndex() - Integer.BYTES, purpose == Purpose.FORWARD ? turn.limit : 0);
        }
        PgWriter.empty(out, PgProtocol.SYNC);
    }

    /** Writes a Parse unless the member has the statement, and gives its name there. */
    private String prepare(ByteBuf out) {
        Prepared statement = turn.statement;
        boolean isKept = statement.isOpen && parameters == null && sql.equals(statement.text.sql());
        String name = isKept ? statement.name : "";
        if (name.isEmpty() || leg.prepared.put(name, statement) != statement) {
            PgWriter.parse(out, name, sql, typesOf(leg, statement, parameters));
            beingParsed = name.isEmpty() ? null : statement;
        }
        return name;
    }

    private static List<Integer> typesOf(PgLeg leg, Prepared statement, @Nullable List<Integer> parameters) {
        ObjectIds ids = leg.objectIds();
        int count = parameters == null ? statement.types.size() : parameters.size();
        List<Integer> types = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            types.add(ids.toMember(statement.typeOf(parameters == null ? index : parameters.get(index))));
        }
        return types;
    }

    /** Changes the ids of a RowDescription's tables and types in place. */
    private static void renumber(ByteBuf message, ObjectIds ids) {
        int at = message.readerIndex() + PgProtocol.HEADER + Short.BYTES;
        for (int left = ids.equals(ObjectIds.SAME) ? 0 : message.getShort(at - Short.BYTES); left > 0; left--) {
            int table = message.indexOf(at, message.writerIndex(), (byte) 0) + 1;
            int type = table + Integer.BYTES + Short.BYTES;
            message.setInt(table, ids.toClient(message.getInt(table)));
            message.setInt(type, ids.toClient(message.getInt(type)));
            at = type + 2 * (Integer.BYTES + Short.BYTES);
        }
    }

    private void onCopyIn(ByteBuf message) {
        awaitsData = true;
        if (upload == null && purpose == Purpose.FORWARD) {
            takePartIn(new Upload(CopySplitter.TO_ALL));
        }
        if (upload == null) {
            super.onMessage(PgProtocol.COPY_IN, message);
        } else if (upload.onReady(this)) {
            turn.askForData(upload, message);
        }
    }
}
