package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites one array, as PostgreSQL prints it, in binary format. */
final class ArrayText {
    private static final int MOST_DIMENSIONS = 6;
    private static final Pattern BOUNDS = Pattern.compile("\\G\\[(-?\\d+):-?\\d+]=?");

    private final String text;
    private final BinaryForm element;
    private final ByteBuf out;
    private int[] lengths = {};
    private boolean hasNulls;
    private int at;

    ArrayText(String text, BinaryForm element, ByteBuf out) {
        this.text = text;
        this.element = element;
        this.out = out;
    }

    void write(int elementOid) {
        if (text.equals("{}")) {
            out.writeInt(0).writeInt(0).writeInt(elementOid);
            return;
        }
        int[] lowerBounds = new int[MOST_DIMENSIONS];
        Arrays.fill(lowerBounds, 1);
        Matcher bounds = BOUNDS.matcher(text);
        for (int dimension = 0; dimension < MOST_DIMENSIONS && bounds.find(); dimension++) {
            lowerBounds[dimension] = Integer.parseInt(bounds.group(1));
            at = bounds.end();
        }
        int dimensions = 0;
        while (text.startsWith("{", at + dimensions)) {
            dimensions++;
        }
        require(dimensions > 0 && dimensions <= MOST_DIMENSIONS);
        lengths = new int[dimensions];
        int nullsAt = out.writeInt(dimensions).writerIndex();
        int sizesAt = out.writeInt(0).writeInt(elementOid).writerIndex();
        out.writeZero(2 * Integer.BYTES * dimensions);
        writeList(0);
        require(at == text.length());
        out.setInt(nullsAt, hasNulls ? 1 : 0);
        for (int dimension = 0; dimension < dimensions; dimension++) {
            int sizeAt = sizesAt + 2 * Integer.BYTES * dimension;
            out.setInt(sizeAt, lengths[dimension]).setInt(sizeAt + Integer.BYTES, lowerBounds[dimension]);
        }
    }

    private void writeList(int dimension) {
        require(take('{'));
        int count = 0;
        do {
            if (dimension + 1 < lengths.length) {
                writeList(dimension + 1);
            } else {
                writeElement();
            }
            count++;
        } while (take(','));
        require(take('}') && (lengths[dimension] == 0 || lengths[dimension] == count));
        lengths[dimension] = count;
    }

    private void writeElement() {
        boolean isQuoted = take('"');
        String ends = isQuoted ? "\"" : ",}";
        StringBuilder value = new StringBuilder();
        while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
            take('\\');
            require(at < text.length());
            value.append(text.charAt(at++));
        }
        require(!isQuoted || take('"'));
        int lengthAt = out.writerIndex();
        out.writeInt(-1);
        if (!isQuoted && "NULL".contentEquals(value)) {
            hasNulls = true;
        } else {
            element.write(value.toString(), out);
            out.setInt(lengthAt, out.writerIndex() - lengthAt - Integer.BYTES);
        }
    }

    private boolean take(char expected) {
        boolean isNext = at < text.length() && text.charAt(at) == expected;
        at += isNext ? 1 : 0;
        return isNext;
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException("not an array");
        }
    }
}
