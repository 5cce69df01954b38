package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.Scanner.Source;
import sqlrelay.daemons.replication.plan.Template.Piece;
import sqlrelay.daemons.replication.plan.WritePlan.Question;

/** Turns one text's nextval() and its kin into questions for the lead, where an answer can stand for the call. */
record SequenceCalls(Effects effects, Words words, Source source, Template template) {
    List<Relation> argument(int at) {
        if (!effects.vocabulary.isPostgres()) {
            return words.isName(at)
                    ? effects.resolve(words, at, words.afterPath(at), source == Source.SEALED_BODY)
                    : List.of();
        }
        boolean isLiteral = words.kind(at) == TokenKind.STRING && !words.is(at + 1, "|");
        if (!isLiteral) {
            return List.of();
        }
        Words name = new Words(words.string(at), effects.vocabulary.stored());
        List<Relation> sequences = effects.resolve(name, 0, name.size(), source == Source.SEALED_BODY);
        if (sequences.isEmpty()) {
            effects.unknownTables.add(name.name(name.size() - 1));
        }
        return sequences;
    }

    /** @param isOnce whether this very text is evaluated exactly once */
    void onCall(String function, int at, int end, List<Relation> sequences, boolean isOnce) {
        boolean draws = function.equals("nextval");
        if (draws && isOnce && sequences.size() == 1 && sequences.get(0).kind() == Relation.Kind.SEQUENCE) {
            Relation sequence = sequences.get(0);
            ask(at, end, question(nextValue(sequence), sequence));
        } else if (draws || function.equals("setval")) {
            effects.draw(sequences, draws);
        } else if (source == Source.CLIENT && !effects.drawsAny()) {
            ask(at, end, question(words.text(at, end), null));
            if (effects.vocabulary.isPostgres()) {
                effects.peeked.addAll(sequences.isEmpty() ? possibleSequences(words.afterPath(at) + 1) : sequences);
            }
        } else {
            effects.plan.doubt("it asks for a generated id by " + function + "()");
        }
    }

    /** Those that lastval() or this argument of currval() may mean, as far as the statement may draw from them. */
    private List<Relation> possibleSequences(int at) {
        if (words.is(at, "pg_get_serial_sequence") && words.kind(at + 2) == TokenKind.STRING) {
            Words table = new Words(words.string(at + 2), effects.vocabulary.stored());
            if (Collections.disjoint(effects.plan.written, effects.resolve(table, 0, table.size(), true))) {
                return List.of();
            }
        }
        return effects.catalog.relations().stream().filter(Relation::isSequence).toList();
    }

    private void ask(int at, int end, int question) {
        List<Piece> pieces = new ArrayList<>(List.of(new Piece("(", question), Piece.of(")")));
        if (effects.vocabulary.isPostgres()) {
            pieces.add(Piece.of("::pg_catalog.int8"));
        }
        boolean isWholeText = at == 0 && end == words.size();
        template.replace(words.start(at), words.end(end - 1), isWholeText ? List.of(new Piece("", question)) : pieces);
    }

    private String nextValue(Relation sequence) {
        return effects.vocabulary.isPostgres()
                ? "pg_catalog.nextval(" + Planner.literal(sequence.sql()) + ")"
                : "NEXTVAL(" + sequence.sql() + ")";
    }

    private int question(String sql, @Nullable Relation sequence) {
        List<Question> questions = effects.plan.questions;
        for (int known = 0; known < questions.size(); known++) {
            Question question = questions.get(known);
            if (question.sql().equals(sql)) {
                questions.set(known, new Question(sql, question.times() + 1, sequence));
                return known;
            }
        }
        questions.add(new Question(sql, 1, sequence));
        return questions.size() - 1;
    }
}
