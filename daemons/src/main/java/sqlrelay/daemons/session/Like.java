package sqlrelay.daemons.session;

/** SQL's LIKE, with a backslash for its escape. It takes time in proportion to the product of the lengths. */
public final class Like {
    private Like() {}

    public static boolean matches(String pattern, String text) {
        int inPattern = 0;
        int inText = 0;
        int afterPercent = -1;
        int percentEnd = 0;
        while (inText < text.length()) {
            boolean hasMore = inPattern < pattern.length();
            boolean escaped = inPattern + 1 < pattern.length() && pattern.charAt(inPattern) == '\\';
            char wanted = hasMore ? pattern.charAt(escaped ? inPattern + 1 : inPattern) : 0;
            if (hasMore && !escaped && wanted == '%') {
                afterPercent = ++inPattern;
                percentEnd = inText;
            } else if (hasMore && (wanted == text.charAt(inText) || (!escaped && wanted == '_'))) {
                inPattern += escaped ? 2 : 1;
                inText++;
            } else if (afterPercent >= 0) {
                inPattern = afterPercent;
                inText = ++percentEnd;
            } else {
                return false;
            }
        }
        return pattern.substring(inPattern).chars().allMatch(left -> left == '%');
    }
}
