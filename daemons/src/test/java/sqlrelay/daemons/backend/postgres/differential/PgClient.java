package sqlrelay.daemons.backend.postgres.differential;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;

/**
 * Sends messages that are written as text, and reads exactly the replies that the protocol promises for them.
 *
 * <pre>
 * Q sql                       P name[:oid,...] sql     D S|P name     C S|P name     S     H
 * B[*] portal name value...   E portal limit           d line         c              f
 * </pre>
 *
 * The empty name is {@code -}. {@code B*} asks for binary results, and the value {@code #5} is a binary int4.
 */
final class PgClient implements AutoCloseable {
    private static final Map<Character, String> LAST_REPLIES =
            Map.of('Q', "Z", 'S', "Z", 'P', "1", 'B', "2", 'C', "3", 'D', "Tn", 'E', "CIs");
    private static final int FIRST_USER_OID = 16384;

    private final Wire wire;
    private final Deque<Character> sent = new ArrayDeque<>();
    private char status = 'I';
    private boolean unsynced;
    private boolean skipping;
    private boolean lost;

    PgClient(Wire wire) {
        this.wire = wire;
    }

    boolean isIdle() {
        return status == 'I' && !unsynced && !lost;
    }

    void write(String message) {
        String[] words = message.split(" ", -1);
        char type = message.charAt(0);
        switch (type) {
            case 'Q' -> wire.query(message.substring(2));
            case 'P' -> parse(words[1].split("[:,]", -1), message.split(" ", 3)[2]);
            case 'B' -> wire.message('B', body -> bind(body, words));
            case 'D' -> wire.describe(words[1].charAt(0), name(words[2]));
            case 'C' -> wire.drop(words[1].charAt(0), name(words[2]));
            case 'E' -> wire.execute(name(words[1]), Integer.parseInt(words[2]));
            case 'd' -> wire.message('d', body -> PgWriter.bytes(body, message.substring(2) + "\n"));
            case 'f' -> wire.message('f', body -> PgWriter.string(body, "given up"));
            case 'S', 'H', 'c' -> wire.message(type, body -> {});
            default -> throw new IllegalArgumentException(message);
        }
        sent.add(type);
    }

    /** Ends a COPY or asks for a flush where the messages themselves don't, so that all get their replies. */
    void send(boolean mayCopy) throws IOException {
        if (mayCopy && !sent.contains('c') && !sent.contains('f')) {
            write("f");
        }
        if (!sent.isEmpty() && sent.peekLast() != 'S' && sent.peekLast() != 'Q') {
            write("H");
        }
        if (!lost) {
            wire.send();
        }
    }

    List<String> read() throws IOException {
        List<String> replies = new ArrayList<>();
        while (!sent.isEmpty() && !lost) {
            char request = sent.remove();
            skipping &= request != 'S';
            if (!skipping && LAST_REPLIES.containsKey(request)) {
                readAnswer(request, replies);
            }
        }
        sent.clear();
        return replies;
    }

    @Override
    public void close() throws IOException {
        wire.close();
    }

    private void readAnswer(char request, List<String> replies) throws IOException {
        unsynced = request != 'Q' && request != 'S';
        // The order in which changed parameters are reported means nothing.
        List<String> reports = new ArrayList<>();
        char type;
        do {
            ByteBuf message;
            try {
                message = wire.nextMessage();
            } catch (SocketTimeoutException silence) {
                message = null;
                replies.add("no answer");
            }
            if (message == null) {
                lost = true;
                replies.add("lost");
                return;
            }
            type = (char) message.getByte(0);
            if (type != 'S') {
                reports.stream().sorted().forEach(replies::add);
                reports.clear();
            }
            (type == 'S' ? reports : replies).add(type + " " + body(type, message));
            skipping = type == 'E' && unsynced;
            status = type == 'Z' ? (char) message.getByte(5) : status;
            while (type == 'G' && !sent.isEmpty() && "cf".indexOf(sent.remove()) < 0) {
                // The server takes all up to the end of the data, and ignores a Sync among it.
            }
        } while (!skipping && LAST_REPLIES.get(request).indexOf(type) < 0);
    }

    private String body(char type, ByteBuf message) {
        PgReader body = new PgReader(message);
        if (type == 'E' || type == 'N') {
            Map<Character, String> fields = new TreeMap<>(PgErrors.fields(message));
            if (Set.of("0A000", "25P02").contains(fields.get('C'))) {
                // These may be raised by the relay or for its copy of a statement, so not at the same place in the
                // source.
                fields.keySet().removeAll(fields.get('C').equals("0A000") ? Set.of('F', 'L') : Set.of('L', 'R'));
            }
            return fields.toString().replaceAll("pg_temp_\\d+", "pg_temp");
        }
        StringBuilder text = new StringBuilder();
        if (type == 'A') {
            text.append(body.int32() == wire.processId() ? "own " : "other ");
        }
        for (int columns = type == 'T' ? body.int16() : 0; columns > 0; columns--) {
            text.append(body.string()).append(' ').append(Math.min(body.int32(), FIRST_USER_OID));
            text.append(List.of(body.int16(), body.int32(), body.int16(), body.int32(), body.int16()));
        }
        body.bytes(body.remaining()).chars().forEach(c -> text.append(c < ' ' ? "\\" + c + "." : (char) c));
        return text.toString();
    }

    private void parse(String[] nameAndTypes, String sql) {
        List<Integer> types =
                Stream.of(nameAndTypes).skip(1).map(Integer::valueOf).toList();
        wire.raw(out -> PgWriter.parse(out, name(nameAndTypes[0]), sql, types));
    }

    private static void bind(ByteBuf body, String[] words) {
        List<String> values = List.of(words).subList(3, words.length);
        PgWriter.string(body, name(words[1]));
        PgWriter.string(body, name(words[2]));
        body.writeShort(values.size());
        values.forEach(value -> body.writeShort(value.startsWith("#") ? 1 : 0));
        body.writeShort(values.size());
        for (String value : values) {
            if (value.startsWith("#")) {
                body.writeInt(4).writeInt(Integer.parseInt(value.substring(1)));
            } else {
                PgWriter.value(body, value.equals("null") ? null : value);
            }
        }
        body.writeShort(1).writeShort(words[0].endsWith("*") ? 1 : 0);
    }

    private static String name(String word) {
        return word.equals("-") ? "" : word;
    }
}
