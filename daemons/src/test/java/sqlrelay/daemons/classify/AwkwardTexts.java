package sqlrelay.daemons.classify;

import java.util.List;
import java.util.Random;
import sqlrelay.core.sql.LexicalRules.Family;

/** Makes short queries, as raw text, from the pieces that lexers get wrong. A server accepts only some of them. */
final class AwkwardTexts {
    /** The columns of the table {@code t}, whose names look like prefixes and numbers. */
    static final List<String> COLUMNS = pieces("x~b~n~e~u~q~1e1~1e~5a~5~0x~$1a~a$");

    private static final List<String> NUMBERS = pieces("1~42~1.~.5~1.5~1e1~1e+1~1.e1~1e+1.5~0x41~0b1~0~1_0");
    private static final List<String> PREFIXES = pieces("~~~~~~x~b~n~N~e~E~u&~q~_binary~t.x~t.n~t.b~t.e");
    private static final List<String> QUOTES = pieces("'~'~'~'~\"~\"");
    private static final List<String> JOINTS = pieces(",~,~,~,~,~~~+~-~--~*~/~or~ or ~as~ as ");
    private static final List<String> SPACES = pieces(" ~ ~\n~\n~\r~\t~\f~\013");
    private static final List<String> NOISE = pieces(
            "'~'~''~\"~`~\\~\\~\\'~\\\\~,42~,42 ~ ~\n~\r~--~-- ~#~/*~*/~*~/~!~$~$$~$a$~[~]~)~.~41~01~x~n~\\0041~\177~\1");
    private static final List<String> LINE_COMMENTS = pieces("--~-- ~-- ~--\t~--\177~--\1~#");
    private static final List<String> EXECUTABLE_MARKS =
            pieces("/*!~/*!~/*M!~/*!50000~/*!100000~/*M!100100~/*!99999~/*!999999~/*m!");

    private final Random random;
    private final Family family;
    private final List<String> wide;
    private final StringBuilder text = new StringBuilder();
    private boolean inExecutableComment;

    /** The wide pieces are characters beyond ASCII, or parts of them, in the character set at hand. */
    AwkwardTexts(Random random, Family family, List<String> wide) {
        this.random = random;
        this.family = family;
        this.wide = wide;
    }

    static List<String> pieces(String joined) {
        return List.of(joined.split("~", -1));
    }

    String next() {
        text.setLength(0);
        text.append("select ");
        gap();
        operand();
        for (int more = random.nextInt(3); more > 0; more--) {
            gap();
            add(JOINTS);
            gap();
            operand();
        }
        gap();
        text.append(inExecutableComment ? "*/" : "").append(random.nextBoolean() ? " from t" : "from t");
        inExecutableComment = false;
        return text.toString();
    }

    private void operand() {
        switch (random.nextInt(8)) {
            case 0 -> add(NUMBERS);
            case 1 -> text.append(random.nextBoolean() ? "t." : "").append(pick(COLUMNS));
            case 2, 3 -> ownOperand();
            default -> quoted(pick(PREFIXES), pick(QUOTES));
        }
    }

    private void ownOperand() {
        int choice = random.nextInt(4);
        if (family == Family.POSTGRESQL) {
            quoted(choice == 0 ? "'a'\n" : "", choice == 0 ? "'" : pick(pieces("$$~$a$~$e1$")));
        } else if (choice == 0) {
            quoted("1", "`");
        } else if (family == Family.SQLITE) {
            text.append(choice == 1 ? "1[" : pick(pieces("$a(~:a::b(~@a(~#a(~$1(~:::a(~$$a(")));
            noise();
            text.append(choice == 1 ? "]" : ")");
        } else if (choice == 1) {
            add(pieces("\\N~@@port~`t`.x~`t`.5a"));
        } else {
            text.append('@').append(pick(random.nextBoolean() ? COLUMNS : NUMBERS));
            add(pieces("~~.5~.x~'a'"));
        }
    }

    private void quoted(String prefix, String quote) {
        text.append(prefix).append(quote);
        noise();
        text.append(quote);
    }

    private void gap() {
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> add(SPACES);
            case 3 -> {
                text.append("/*");
                noise();
                text.append("*/");
            }
            case 4 -> {
                add(LINE_COMMENTS);
                noise();
                text.append('\n');
            }
            case 5, 6 -> {
                if (family == Family.MYSQL) {
                    boolean closes = inExecutableComment && random.nextInt(3) > 0;
                    text.append(closes ? "*/" : pick(EXECUTABLE_MARKS));
                    inExecutableComment = !closes;
                }
            }
            case 7 -> text.append(random.nextBoolean() ? "" : pick(random.nextBoolean() ? wide : NOISE));
            default -> {}
        }
    }

    private void noise() {
        for (int count = random.nextInt(4); count > 0; count--) {
            add(random.nextInt(4) == 0 ? wide : NOISE);
        }
    }

    private void add(List<String> choices) {
        text.append(pick(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
