package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A statement's text with edits, some of which have holes for values that the lead is asked for. */
public final class Template {
    /** Text, and then the next answer to the question of this number, unless that is -1. */
    record Piece(String text, int question) {
        static Piece of(String text) {
            return new Piece(text, -1);
        }
    }

    private record Edit(int from, int to, List<Piece> pieces) {}

    private final String sql;
    private final List<Edit> edits = new ArrayList<>();

    Template(String sql) {
        this.sql = sql;
    }

    void replace(int from, int to, List<Piece> pieces) {
        edits.add(new Edit(from, to, pieces));
    }

    void replace(int from, int to, String text) {
        replace(from, to, List.of(Piece.of(text)));
    }

    void renumber(IntUnaryOperator number) {
        edits.replaceAll(edit -> new Edit(
                edit.from(),
                edit.to(),
                edit.pieces().stream()
                        .map(piece -> piece.question() < 0
                                ? piece
                                : new Piece(piece.text(), number.applyAsInt(piece.question())))
                        .toList()));
    }

    boolean isEdited() {
        return !edits.isEmpty();
    }

    List<Piece> pieces() {
        List<Piece> pieces = new ArrayList<>();
        int copied = 0;
        for (Edit edit :
                edits.stream().sorted(Comparator.comparingInt(Edit::from)).toList()) {
            if (edit.from() >= copied) {
                pieces.add(Piece.of(sql.substring(copied, edit.from())));
                pieces.addAll(edit.pieces());
                copied = edit.to();
            }
        }
        pieces.add(Piece.of(sql.substring(copied)));
        return pieces;
    }

    /** The text, given each question's values in order. */
    public String fill(List<List<String>> answers) {
        if (edits.isEmpty()) {
            return sql;
        }
        List<Iterator<String>> unused = answers.stream().map(List::iterator).toList();
        StringBuilder text = new StringBuilder();
        for (Piece piece : pieces()) {
            text.append(piece.text());
            if (piece.question() >= 0) {
                text.append(unused.get(piece.question()).next());
            }
        }
        return text.toString();
    }
}
