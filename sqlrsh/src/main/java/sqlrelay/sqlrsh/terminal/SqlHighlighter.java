package sqlrelay.sqlrsh.terminal;

import java.util.function.Supplier;
import org.jline.reader.LineReader;
import org.jline.reader.impl.DefaultHighlighter;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.sqlrsh.format.Printable;

/** Colours input by the lexer that also ends its statements. */
final class SqlHighlighter extends DefaultHighlighter {
    private final Supplier<LexicalRules> rules;

    SqlHighlighter(Supplier<LexicalRules> rules) {
        this.rules = rules;
    }

    @Override
    public AttributedString highlight(LineReader reader, String text) {
        // JLine's own shows a search's match, a selection and control characters.
        if (reader.getSearchTerm() != null
                || reader.getRegionActive() != LineReader.RegionType.NONE
                || !Printable.text(text).equals(text)) {
            return super.highlight(reader, text);
        }
        AttributedStringBuilder coloured = new AttributedStringBuilder();
        Lexer lexer = new Lexer(text, rules.get());
        int done = 0;
        boolean afterBackslash = false;
        while (lexer.nextWithComments() != TokenKind.END) {
            boolean command = lexer.isSymbol('\\') || (afterBackslash && lexer.start() == done);
            coloured.append(text.substring(done, lexer.start()));
            coloured.append(
                    lexer.text(), command ? AttributedStyle.BOLD.foreground(AttributedStyle.MAGENTA) : style(lexer));
            done = lexer.end();
            afterBackslash = lexer.isSymbol('\\');
        }
        return coloured.append(text.substring(done)).toAttributedString();
    }

    private static AttributedStyle style(Lexer lexer) {
        AttributedStyle plain = AttributedStyle.DEFAULT;
        return switch (lexer.kind()) {
            case WORD ->
                Keywords.contains(Keywords.ALL, lexer.text()) ? plain.bold().foreground(AttributedStyle.BLUE) : plain;
            case STRING -> plain.foreground(AttributedStyle.GREEN);
            case NUMBER, PARAMETER -> plain.foreground(AttributedStyle.CYAN);
            case COMMENT, EXECUTABLE_MARK -> plain.faint();
            case QUOTED_IDENTIFIER, SYMBOL, END -> plain;
        };
    }
}
