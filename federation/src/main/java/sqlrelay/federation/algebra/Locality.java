package sqlrelay.federation.algebra;

import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import sqlrelay.federation.value.Type;

/**
 * How the one PostgreSQL database, whose answers the relay gives, treats text and time.
 *
 * @param collation the name of its default collation
 * @param characterType the name of its locale for letter case
 */
public record Locality(String collation, String characterType, String timeZone) {
    private static final Pattern BYTEWISE = Pattern.compile("(?i)\"?(C|POSIX|C\\.UTF-?8|ucs_basic)\"?");
    /** Nothing from here on has a case. */
    private static final int FIRST_EMOJI = 0x1F000;

    /** Whether texts of this type sort by their code points. */
    public boolean sortsBytewise(Type type) {
        return BYTEWISE.matcher(type.collation().isEmpty() ? collation : type.collation())
                .matches();
    }

    public boolean isUtc() {
        return isUtc(timeZone);
    }

    public static boolean isUtc(String zone) {
        return zone.matches("(?i)(Etc/)?(UTC|GMT)");
    }

    /** Whether a server may know this character's case although Java does not. */
    public static boolean mayBeNewLetter(int character) {
        return character < FIRST_EMOJI && !Character.isDefined(character);
    }

    /** The mapping of one character to upper or lower case, if the relay has the server's. */
    public Optional<IntUnaryOperator> caseMapping(Type type, boolean toUpper) {
        String name =
                type.collation().isEmpty() ? characterType : type.collation().replace("\"", "");
        IntUnaryOperator unicode = toUpper ? Character::toUpperCase : Character::toLowerCase;
        if (name.equals("C") || name.equals("POSIX")) {
            return Optional.of(letter -> letter < 0x80 ? unicode.applyAsInt(letter) : letter);
        }
        return Optional.of(unicode).filter(any -> name.matches("(?i)(C|en_[A-Z]{2})\\.UTF-?8"));
    }
}
