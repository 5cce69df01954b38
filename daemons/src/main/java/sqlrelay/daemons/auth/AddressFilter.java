package sqlrelay.daemons.auth;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code allowedips} and {@code deniedips}. */
final class AddressFilter {
    private final @Nullable Pattern allowed;
    private final @Nullable Pattern denied;

    AddressFilter(String allowed, String denied) {
        this.allowed = allowed.isEmpty() ? null : Pattern.compile(allowed);
        this.denied = denied.isEmpty() ? null : Pattern.compile(denied);
    }

    boolean admits(InetAddress address) {
        if (allowed == null && denied == null) {
            return true;
        }
        String text = NetUtil.toAddressString(address);
        // Letting 10.0.0.1 in must not let 110.0.0.12 in, while a denial errs on the safe side.
        if (allowed != null && matchesWholeParts(allowed, text)) {
            return true;
        }
        return denied != null && !denied.matcher(text).find();
    }

    /** Whether the pattern matches the address, or its leading parts. */
    private static boolean matchesWholeParts(Pattern pattern, String address) {
        for (int end = 1; end <= address.length(); end++) {
            boolean isBoundary =
                    end == address.length() || isSeparator(address.charAt(end)) || isSeparator(address.charAt(end - 1));
            if (isBoundary
                    && pattern.matcher(address)
                            .useAnchoringBounds(false)
                            .region(0, end)
                            .matches()) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSeparator(char each) {
        return each == '.' || each == ':';
    }
}
