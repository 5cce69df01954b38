package sqlrelay.federation.shard.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.sql.CopyCommand;

/** Deals the lines of COPY's text or CSV format to the shards by their keys. A line goes on unchanged. */
final class CopyLines implements CopySplitter {
    private static final long LONGEST_LINE =
            Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);
    private static final int MOST_LINES_TRACED = 1 << 24;
    private static final byte TO_ALL_SHARDS = -1;
    private static final Pattern LINE = Pattern.compile("(?m)^(COPY .*?), line (\\d{1,9})\\b");
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\u000b";

    private final Relation table;
    private final int keyField;
    private final boolean isCsv;
    private final byte delimiter;
    private final byte quote;
    private final byte escape;
    private final String nullText;
    /** For each line so far, its shard; so that a shard's error can name the client's line. */
    private final ByteArrayOutputStream dealt = new ByteArrayOutputStream();

    private int refuser = -1;
    private int breaksInQuotes;
    private boolean isAtHeader;
    private byte[] line = new byte[256];
    private int length;
    private long lineNumber;
    private int field;
    private int keyStart;
    private int keyEnd = -1;
    private boolean isQuoted;
    private boolean isEscaped;
    private boolean isAfterReturn;
    private boolean hasEnded;

    CopyLines(CopyCommand copy, Relation table, int keyField) {
        this.table = table;
        this.keyField = keyField;
        isCsv = copy.option("format", "text").equals("csv");
        delimiter = first(copy.option("delimiter", isCsv ? "," : "\t"));
        quote = first(copy.option("quote", "\""));
        escape = first(copy.option("escape", copy.option("quote", "\"")));
        nullText = copy.option("null", isCsv ? "" : "\\N");
        isAtHeader = copy.hasHeader();
    }

    @Override
    public void onData(ByteBuf data, List<ByteBuf> shards) {
        data.forEachByte(next -> {
            if (isAfterReturn && next != '\n') {
                deal(shards);
            }
            if (!hasEnded && take(next)) {
                deal(shards);
            }
            return !hasEnded;
        });
    }

    @Override
    public void onEnd(List<ByteBuf> shards) {
        if (length > 0) {
            deal(shards);
        }
    }

    @Override
    public void onRefusedBy(int shard) {
        refuser = shard;
    }

    /** A shard's failure, with the client's number for the line that it names, or none if that is not known. */
    Outcome renumbered(Outcome outcome) {
        if (refuser < 0 || !outcome.failed() || !(outcome.ending() instanceof byte[] message)) {
            return outcome;
        }
        ByteBuf changed = Unpooled.buffer();
        PgErrors.copyChanging(
                changed,
                Unpooled.wrappedBuffer(message),
                'W',
                context ->
                        LINE.matcher(context).replaceAll(line -> "$1" + clientsLine(Integer.parseInt(line.group(2)))));
        return new Outcome(
                outcome.completion(), outcome.error(), outcome.rows(), outcome.status(), ByteBufUtil.getBytes(changed));
    }

    private String clientsLine(int shardsLine) {
        byte[] shards = dealt.toByteArray();
        int seen = 0;
        for (int at = 0; at < shards.length; at++) {
            if ((shards[at] == refuser || shards[at] == TO_ALL_SHARDS) && ++seen == shardsLine) {
                return ", line " + (at + 1);
            }
        }
        return "";
    }

    /** Returns whether it ends the line. */
    private boolean take(byte next) {
        if (length == line.length) {
            if (length >= LONGEST_LINE) {
                throw new RelayError(
                        ErrorKind.LIMIT_EXCEEDED,
                        "line %d of the COPY data is over %d MB".formatted(lineNumber + 1, LONGEST_LINE >> 20),
                        "",
                        "Look for a quote that is not closed.");
            }
            line = Arrays.copyOf(line, 2 * length);
        }
        line[length++] = next;
        breaksInQuotes += isQuoted && next == '\n' ? 1 : 0;
        if (isEscaped) {
            isEscaped = false;
            if (!isCsv && next == '.' && length > 2) {
                // Older servers end the data there, which only one shard would notice.
                throw new RelayError(
                                ErrorKind.INVALID_INPUT, "end-of-copy marker is not alone on line " + (lineNumber + 1))
                        .withCodes("22P04", 0);
            }
            if (!isCsv || next == quote || next == escape) {
                return false;
            }
        }
        if (isCsv ? isQuoted && next == escape && escape != quote : next == '\\') {
            isEscaped = true;
        } else if (isCsv && next == quote) {
            isQuoted = !isQuoted;
        } else if (!isQuoted && (next == delimiter || next == '\n' || next == '\r')) {
            keyEnd = field == keyField ? length - 1 : keyEnd;
            keyStart = ++field == keyField ? length : keyStart;
            field = next == delimiter ? field : Integer.MAX_VALUE / 2;
            isAfterReturn = next == '\r';
            return next == '\n';
        }
        return false;
    }

    private void deal(List<ByteBuf> shards) {
        lineNumber += 1 + breaksInQuotes;
        boolean isEndMark = length >= 2
                && line[0] == '\\'
                && line[1] == '.'
                && (length == 2 ? !isCsv : line[2] == '\n' || line[2] == '\r');
        hasEnded = isEndMark;
        int shard = isAtHeader || isEndMark ? TO_ALL_SHARDS : shardOfLine();
        if (shard == TO_ALL_SHARDS) {
            shards.forEach(share -> share.writeBytes(line, 0, length));
        } else {
            shards.get(shard).writeBytes(line, 0, length);
        }
        for (int left = breaksInQuotes; left >= 0 && dealt.size() < MOST_LINES_TRACED; left--) {
            dealt.write(shard);
        }
        breaksInQuotes = 0;
        isAtHeader = false;
        isAfterReturn = false;
        length = 0;
        field = 0;
        keyStart = 0;
        keyEnd = -1;
    }

    /** A line without a key goes to the first shard, which says what is wrong with it. */
    private int shardOfLine() {
        int end = keyEnd < 0 && field == keyField ? length : keyEnd;
        String written = end < 0 ? nullText : new String(line, keyStart, end - keyStart, ISO_8859_1);
        if (written.equals(nullText)) {
            return 0;
        }
        String key = table.key().storedKey(isCsv ? unquoted(written) : unescaped(written));
        if (key == null) {
            throw new RelayError(
                            ErrorKind.INVALID_INPUT,
                            "line %d of the COPY data has no valid %s as its shard key"
                                    .formatted(lineNumber, table.key().exactType()))
                    .withCodes("22P02", 0);
        }
        int shard = table.partitioning().shardOf(key);
        if (shard == Partitioning.NOWHERE) {
            throw table.partitioning().noShard();
        }
        return shard;
    }

    private String unquoted(String text) {
        StringBuilder value = new StringBuilder(text.length());
        boolean isInside = false;
        for (int at = 0; at < text.length(); at++) {
            byte next = (byte) text.charAt(at);
            if (isInside
                    && next == escape
                    && at + 1 < text.length()
                    && (text.charAt(at + 1) == quote || text.charAt(at + 1) == escape)) {
                value.append(text.charAt(++at));
            } else if (next == quote) {
                isInside = !isInside;
            } else {
                value.append(text.charAt(at));
            }
        }
        return value.toString();
    }

    private static String unescaped(String text) {
        StringBuilder value = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next != '\\') {
                value.append(next);
            } else if (++at < text.length()) {
                next = text.charAt(at);
                int radix = next == 'x' ? 16 : 8;
                int from = next == 'x' ? at + 1 : at;
                int to = from;
                while (to < text.length() && to < at + 3 && Character.digit(text.charAt(to), radix) >= 0) {
                    to++;
                }
                if (to > from) {
                    value.append((char) (Integer.parseInt(text, from, to, radix) & 0xff));
                    at = to - 1;
                } else {
                    value.append(ESCAPES.indexOf(next) < 0 ? next : ESCAPED.charAt(ESCAPES.indexOf(next)));
                }
            }
        }
        return value.toString();
    }

    /** The shards refuse an option that is not one byte before any data comes. */
    private static byte first(String option) {
        return option.isEmpty() ? 0 : (byte) option.charAt(0);
    }
}
