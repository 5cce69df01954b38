package sqlrelay.daemons.backend.postgres.session;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import sqlrelay.core.sql.Utf8View;

/** A client's SQL with some changes, and the way back from a position in the result to one in the original. */
final class EditedText {
    private record Edit(int start, int end, String replacement) {}

    private final String original;
    private final List<Edit> edits = new ArrayList<>(0);

    EditedText(String original) {
        this.original = original;
    }

    void replace(int start, int end, String replacement) {
        edits.add(new Edit(start, end, replacement));
        edits.sort(Comparator.comparingInt(Edit::start));
    }

    boolean isEdited() {
        return !edits.isEmpty();
    }

    String text() {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Edit edit : edits) {
            text.append(original, copied, edit.start()).append(edit.replacement());
            copied = edit.end();
        }
        return text.append(original, copied, original.length()).toString();
    }

    /** Positions count characters from 1. */
    int originalPosition(int position) {
        int shift = 0;
        for (Edit edit : edits) {
            int start = characters(original.substring(0, edit.start()));
            if (position - shift <= start) {
                break;
            }
            int length = characters(edit.replacement());
            if (position - shift <= start + length) {
                return start + 1;
            }
            shift += length - characters(original.substring(edit.start(), edit.end()));
        }
        return position - shift;
    }

    private static int characters(String raw) {
        String text = Utf8View.toText(raw);
        return text.codePointCount(0, text.length());
    }
}
