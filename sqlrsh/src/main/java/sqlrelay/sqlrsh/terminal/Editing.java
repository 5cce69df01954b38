package sqlrelay.sqlrsh.terminal;

import java.util.List;
import java.util.function.Supplier;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import sqlrelay.sqlrsh.catalog.SchemaNames;
import sqlrelay.sqlrsh.shell.Shell;
import sqlrelay.sqlrsh.terminal.Suggestions.Suggestion;

/** Tells JLine when input is complete, and what Tab may add to it. */
record Editing(Supplier<Shell> shell, Supplier<SchemaNames> names) implements Parser, Completer {
    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.COMPLETE) {
            Suggestions suggestions =
                    new Suggestions(line, cursor, shell.get().session().rules(), names.get());
            return new Line(line, cursor, line.substring(suggestions.wordStart(), cursor), suggestions.all());
        }
        if (context == ParseContext.ACCEPT_LINE || context == ParseContext.SECONDARY_PROMPT) {
            shell.get().missingFrom(line).ifPresent(missing -> {
                throw new EOFError(-1, -1, "the statement goes on", missing.toString());
            });
        }
        return new Line(line, cursor, "", List.of());
    }

    /** A backslash begins a command, and escapes nothing. */
    @Override
    public boolean isEscapeChar(char character) {
        return false;
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        if (line instanceof Line parsed) {
            for (Suggestion each : parsed.suggestions()) {
                candidates.add(new Candidate(each.text(), each.text(), null, null, null, null, each.finished()));
            }
        }
    }

    /** The input, with the part of a word that stands before the cursor. */
    private record Line(String line, int cursor, String word, List<Suggestion> suggestions)
            implements CompletingParsedLine {
        @Override
        public int wordCursor() {
            return word.length();
        }

        @Override
        public int wordIndex() {
            return 0;
        }

        @Override
        public List<String> words() {
            return List.of(word);
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            return candidate;
        }

        @Override
        public int rawWordCursor() {
            return word.length();
        }

        @Override
        public int rawWordLength() {
            return word.length();
        }
    }
}
