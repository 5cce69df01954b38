package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.sqlrclient.Message.Window;
import sqlrelay.daemons.session.Listing;

/** Cuts one client's bytes into messages. Nothing gives a request's length, so it is found by reading the request. */
final class MessageDecoder {
    private static final int ALL_TABLE_KINDS = 15;
    private static final int LAZY = 1;
    private static final int HELLO_BYTES = 4;

    private final WireReader in = new WireReader();
    private Dialect dialect = Dialect.UNSTATED;
    private @Nullable Limits limits;
    private int windowCursor = Message.NEW_CURSOR;
    private int needed;

    /** For a request that can't be read: the one whose form the refusal takes. */
    private Command reading = Command.END_SESSION;

    Dialect dialect() {
        return dialect;
    }

    /** The client has logged in. Until then, nothing but short messages is read. */
    void admit(Limits granted) {
        limits = granted;
    }

    /** For the names in its requests. */
    void setEncoding(TextEncoding encoding) {
        in.setCharset(encoding.charset());
    }

    /** The next message is the bare window that follows a NEXT_RESULT on this cursor. */
    void expectWindow(int cursor) {
        windowCursor = cursor;
    }

    /** Takes a valid first HELLO from the buffer, and names the command that follows without taking it. */
    @Nullable
    Command peekCommand(ByteBuf buffer) {
        int at = buffer.readerIndex();
        if (dialect.equals(Dialect.UNSTATED) && buffer.readableBytes() >= HELLO_BYTES) {
            Dialect stated = new Dialect(buffer.getUnsignedShort(at), buffer.getUnsignedShort(at + Short.BYTES));
            if (Dialect.isMarker(stated.marker()) && stated.isSupported()) {
                dialect = stated;
                needed = 0;
                buffer.skipBytes(HELLO_BYTES);
            }
        }
        return buffer.readableBytes() < Short.BYTES ? null : Command.of(buffer.getUnsignedShort(buffer.readerIndex()));
    }

    /** Takes one message from the buffer; or takes at most a HELLO, and gives null. */
    @Nullable
    Message decode(ByteBuf buffer) {
        while (buffer.readableBytes() >= Math.max(needed, Short.BYTES)) {
            int start = buffer.readerIndex();
            in.begin(buffer, needed > 0);
            try {
                Message message = read();
                needed = 0;
                if (in.isMeasuring()) {
                    buffer.readerIndex(start);
                } else if (message != null) {
                    windowCursor = Message.NEW_CURSOR;
                    return message;
                }
            } catch (WireReader.Incomplete more) {
                needed = in.needed();
                buffer.readerIndex(start);
            } catch (RelayError refusal) {
                return new Message.Malformed(reading, refusal);
            }
        }
        return null;
    }

    private @Nullable Message read() {
        if (windowCursor != Message.NEW_CURSOR) {
            return new Message.Open(Command.NEXT_RESULT, windowCursor, true, window());
        }
        int code = in.u16();
        if (Dialect.isMarker(code)) {
            hello(code);
            return null;
        }
        Command command = Command.of(code);
        if (command == null || (command.isExtension() && !dialect.isExtended())) {
            // The original's clients expect a silent close.
            reading = dialect.isExtended() ? Command.PING : Command.END_SESSION;
            throw Errors.malformed("command " + code + " is unknown");
        }
        reading = command;
        return limits == null ? readBeforeLogin(command) : read(command, limits);
    }

    private void hello(int marker) {
        reading = Command.PING;
        Dialect stated = new Dialect(marker, in.u16());
        if (!dialect.equals(Dialect.UNSTATED) && !dialect.equals(stated)) {
            throw Errors.malformed("a second HELLO states another version");
        }
        dialect = stated;
        if (!stated.isSupported()) {
            throw Errors.unsupportedVersion();
        }
    }

    private Message readBeforeLogin(Command command) {
        if (command == Command.AUTH) {
            return new Message.Login(command, new String(secret(in.u32()), UTF_8), secret(in.u32()));
        }
        if (command == Command.LOGIN) {
            return new Message.Login(command, new String(secret(in.u16()), UTF_8), secret(in.u16()));
        }
        // The fields of any other command stay unread: it has none, or it is about to be refused.
        return command == Command.LOGIN_PROOF ? new Message.Login(command, "", secret(in.u16())) : simple(command, 0);
    }

    private Message read(Command command, Limits allowed) {
        return switch (command) {
            case AUTH, LOGIN, LOGIN_PROOF -> readBeforeLogin(command);
            case NEW_QUERY -> {
                int cursor = cursorChoice();
                String info = in.text(Errors.checkSize(
                        in.u64(), allowed.clientInfo(), Settings.MAX_CLIENT_INFO_SIZE, ErrorCode.CLIENT_INFO_TOO_LONG));
                yield query(command, cursor, info, in.bytes(sqlLength(allowed)), allowed);
            }
            case REEXECUTE -> query(command, in.u16(), "", null, allowed);
            case FETCH -> new Message.Fetch(command, in.u16(), in.u64(), in.u64());
            case RESUME_RESULT -> new Message.Open(command, in.u16(), true, window());
            case FETCH_BIND_CURSOR -> new Message.Open(command, in.u16(), in.u16() != 0, window());
            case ABORT, QUERY_TREE, TRANSLATED_QUERY -> simple(command, cursorChoice());
            case SUSPEND_RESULT, NEXT_RESULT, GET_ISOLATION, DEFAULT_ISOLATION -> simple(command, in.u16());
            case SET_AUTOCOMMIT, LOAD_END -> simple(command, in.u8());
            case SELECT_DATABASE, SELECT_SCHEMA, SELECT_CATALOG -> new Message.Simple(command, 0, name(in.u32()));
            case SET_ISOLATION -> new Message.Simple(command, in.u16(), in.s16());
            case SET_TX_MODEL -> new Message.Simple(command, 0, in.s16());
            case LIST_CATALOGS,
                    LIST_DATABASES,
                    LIST_SCHEMAS,
                    LIST_TABLES,
                    LIST_TABLES_OLD,
                    LIST_TABLE_TYPES,
                    LIST_PROCEDURES,
                    LIST_LAST_INSERT_ID -> list(command, false);
            case LIST_COLUMNS, LIST_PRIMARY_KEYS, LIST_INDEXES, LIST_PROCEDURE_PARAMETERS, LIST_TYPES ->
                list(command, true);
            case LIST -> new Message.CatalogRequest(command, cursorChoice(), listing(), window());
            case DESCRIBE ->
                new Message.Describe(
                        command, in.text(sqlLength(allowed)), counted(() -> Extension.valueType(in.u16())));
            case LOAD_BEGIN -> new Message.LoadBegin(command, name(in.u32()), counted(() -> name(in.u32())));
            case LOAD_ROWS -> new Message.LoadRows(command, in.u32(), in.bytes(in.u32()));
            case SUSPEND_SESSION,
                    END_SESSION,
                    FINISH_SESSION,
                    PING,
                    IDENTIFY,
                    BEGIN,
                    COMMIT,
                    ROLLBACK,
                    DB_VERSION,
                    BIND_FORMAT,
                    SERVER_VERSION,
                    CURRENT_DATABASE,
                    LAST_INSERT_ID,
                    DB_HOST_NAME,
                    DB_IP_ADDRESS,
                    CURRENT_SCHEMA,
                    NEXTVAL_FORMAT,
                    DB_FEATURES,
                    GET_AUTOCOMMIT,
                    CURRENT_CATALOG,
                    DATABASE_IS_SCHEMA,
                    CURRENT_USER,
                    GET_TX_MODEL,
                    NATIVE_TX_MODEL,
                    IN_TRANSACTION,
                    CANCEL -> simple(command, 0);
        };
    }

    private Message query(Command command, int cursor, String info, byte @Nullable [] sql, Limits allowed) {
        Message.Binds binds = BindDecoder.read(in, allowed, dialect);
        int options = in.u16();
        return new Message.Query(
                command, cursor, info, sql, binds, dialect.isExtended() ? options : Math.min(options, 1), window());
    }

    private Message list(Command command, boolean hasObject) {
        return new Message.ListRequest(
                command,
                cursorChoice(),
                in.u16(),
                name(in.u32()),
                hasObject ? name(in.u32()) : "",
                command == Command.LIST_TABLES ? in.u16() : ALL_TABLE_KINDS,
                window());
    }

    private Listing listing() {
        return new Listing(
                listingKind(in.word()),
                nullableName(),
                nullableName(),
                nullableName(),
                nullableName(),
                counted(in::s16));
    }

    private static ListKind listingKind(String name) {
        try {
            return ListKind.valueOf(name);
        } catch (IllegalArgumentException unknown) {
            throw Errors.malformed("a LIST is of an unknown kind");
        }
    }

    private <T> List<T> counted(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        for (int left = in.u16(); left > 0; left--) {
            elements.add(element.get());
        }
        return elements;
    }

    private int cursorChoice() {
        return in.u16() == 0 ? Message.NEW_CURSOR : in.u16();
    }

    private Window window() {
        return new Window((in.i64() & LAZY) != 0, in.u64());
    }

    private long sqlLength(Limits allowed) {
        return Errors.checkSize(in.u32(), allowed.sql(), Settings.MAX_QUERY_SIZE, ErrorCode.QUERY_TOO_LONG);
    }

    private @Nullable String nullableName() {
        int length = in.i32();
        return length == -1 ? null : name(Integer.toUnsignedLong(length));
    }

    private String name(long length) {
        if (length > Limits.NAME_BYTES) {
            throw Errors.malformed("a name is longer than " + Limits.NAME_BYTES + " bytes");
        }
        return in.text(length);
    }

    private byte[] secret(long length) {
        if (length > Limits.LOGIN_BYTES) {
            throw new RelayError(
                    ErrorKind.LOGIN_REFUSED, "a user or password is longer than " + Limits.LOGIN_BYTES + " bytes");
        }
        return in.bytes(length);
    }

    private static Message simple(Command command, int number) {
        return new Message.Simple(command, number, "");
    }
}
