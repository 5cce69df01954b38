package sqlrelay.daemons.frontend.postgres.neutral;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.pgwire.PgReader;

/** A Bind's format codes: none for all text, one for all values, or one for each. */
public record Formats(List<Boolean> binary) {
    public static final Formats TEXT = new Formats(List.of());

    public static Formats read(PgReader reader) {
        int count = reader.int16();
        List<Boolean> binary = new ArrayList<>();
        while (binary.size() < count) {
            int code = reader.int16();
            if (code > 1) {
                throw Errors.of("22023", "unsupported format code: " + code);
            }
            binary.add(code == 1);
        }
        return new Formats(binary);
    }

    public void check(int count, String these, String those) {
        if (binary.size() > 1 && binary.size() != count && count > 0) {
            throw Errors.violation(
                    "bind message has %d %s but there are %d %s".formatted(binary.size(), these, count, those));
        }
    }

    public boolean isBinary(int index) {
        return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : index);
    }
}
