package sqlrelay.daemons.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name under which a participant's part is prepared: {@code sqlrelay1.SCOPE.LEAD.TRANSACTION.SITE}, where 1 is the
 * format's version. It fits the 64 bytes of an XA id. A replicated participant appends a suffix for each copy.
 */
record BranchName(String scope, String lead, String transaction, String site) {
    static final String PREFIX = "sqlrelay1.";

    private static final Pattern FORMAT = Pattern.compile(
            "sqlrelay1\\.(\\p{XDigit}{8})\\.(\\p{XDigit}{8})\\.(\\p{XDigit}{24})\\.(\\p{XDigit}{8})[\\w@]*");
    private static final HexFormat HEX = HexFormat.of();
    private static final String PROCESS = HEX.toHexDigits(new SecureRandom().nextInt());
    private static final AtomicLong SERIAL = new AtomicLong(System.currentTimeMillis() << 20);

    static String newTransaction() {
        return PROCESS + HEX.toHexDigits(SERIAL.incrementAndGet());
    }

    static String tag(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().substring(0, 8);
    }

    static Optional<BranchName> parse(String text) {
        Matcher match = FORMAT.matcher(text);
        return match.matches()
                ? Optional.of(new BranchName(match.group(1), match.group(2), match.group(3), match.group(4)))
                : Optional.empty();
    }

    /** The key of the transaction's decision. */
    String decision() {
        return PREFIX + scope + "." + transaction;
    }

    @Override
    public String toString() {
        return PREFIX + scope + "." + lead + "." + transaction + "." + site;
    }
}
