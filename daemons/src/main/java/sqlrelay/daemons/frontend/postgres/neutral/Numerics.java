package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;

/** The binary form of {@code numeric}: a sign, a scale, and digits in base 10,000. */
final class Numerics {
    private static final int GROUP = 4;
    private static final int NEGATIVE = 0x4000;
    private static final int MAX_SCALE = 0x3fff;
    private static final int MAX_INTEGER_DIGITS = 131_072;
    private static final Map<Integer, String> SPECIAL = Map.of(0xc000, "NaN", 0xd000, "Infinity", 0xf000, "-Infinity");

    private Numerics() {}

    static void write(String text, ByteBuf out) {
        for (Map.Entry<Integer, String> special : SPECIAL.entrySet()) {
            if (special.getValue().equals(text)) {
                out.writeInt(0).writeShort(special.getKey()).writeShort(0);
                return;
            }
        }
        BigDecimal value = new BigDecimal(text);
        if (value.scale() > MAX_SCALE || (long) value.precision() - value.scale() > MAX_INTEGER_DIGITS) {
            throw new ArithmeticException("out of range");
        }
        int scale = Math.max(0, value.scale());
        int fractionGroups = (scale + GROUP - 1) / GROUP;
        String digits = value.signum() == 0
                ? ""
                : value.abs().setScale(fractionGroups * GROUP).unscaledValue().toString();
        digits = "0".repeat(Math.floorMod(-digits.length(), GROUP)) + digits;
        int groups = digits.length() / GROUP;
        int weight = groups == 0 ? 0 : groups - fractionGroups - 1;
        while (groups > 0 && digits.startsWith("0000", (groups - 1) * GROUP)) {
            groups--;
        }
        out.writeShort(groups)
                .writeShort(weight)
                .writeShort(value.signum() < 0 ? NEGATIVE : 0)
                .writeShort(scale);
        for (int group = 0; group < groups; group++) {
            out.writeShort(Integer.parseInt(digits, group * GROUP, (group + 1) * GROUP, 10));
        }
    }

    static String read(ByteBuffer in) {
        int groups = Short.toUnsignedInt(in.getShort());
        int weight = in.getShort();
        int sign = Short.toUnsignedInt(in.getShort());
        int scale = Short.toUnsignedInt(in.getShort());
        if (SPECIAL.containsKey(sign)) {
            return SPECIAL.get(sign);
        }
        if ((sign != 0 && sign != NEGATIVE) || scale > MAX_SCALE) {
            throw new IllegalArgumentException("bad sign or scale");
        }
        // Built as text, which takes linear time however long the number is.
        StringBuilder digits = new StringBuilder("0000".repeat(Math.max(0, -weight)));
        int point = GROUP * (Math.max(0, weight) + 1);
        for (int group = 0; group < groups; group++) {
            int digit = in.getShort();
            if (digit < 0 || digit > 9999) {
                throw new IllegalArgumentException("bad digit");
            }
            digits.append(Integer.toString(10_000 + digit), 1, 1 + GROUP);
        }
        digits.append("0".repeat(Math.max(0, point + scale - digits.length())));
        int first = 0;
        while (first < point - 1 && digits.charAt(first) == '0') {
            first++;
        }
        return (sign == NEGATIVE ? "-" : "")
                + digits.substring(first, point)
                + (scale == 0 ? "" : "." + digits.substring(point, point + scale));
    }
}
