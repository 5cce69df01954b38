package sqlrelay.daemons.endpoints;

import java.util.Map;

/** The numbers that an endpoints file sets for its whole listener. */
public record Limits(Map<Limit, Integer> given) {
    public enum Limit {
        REQUEST_LINE("LimitRequestLine", 16 << 10, 256),
        HEADERS("LimitRequestFieldSize", 32 << 10, 256),
        BODY("LimitRequestBody", 8 << 20, 1),
        BATCH("LimitBatch", 1000, 1),
        BATCH_READS("ndb-max-read-subrequests", 20, 0),
        RETRY_MILLIS("ndb-retry-ms", 50, 0),
        TIMEOUT("Timeout", 20, 1),
        KEEP_ALIVE("KeepAliveTimeout", 75, 1);

        private final String directive;
        private final int standard;
        private final int least;

        Limit(String directive, int standard, int least) {
            this.directive = directive;
            this.standard = standard;
            this.least = least;
        }

        public int least() {
            return least;
        }

        @Override
        public String toString() {
            return directive;
        }
    }

    public int get(Limit limit) {
        Integer value = given.get(limit);
        return value == null ? limit.standard : value;
    }
}
