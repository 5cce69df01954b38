package sqlrelay.relayctl.soak;

import java.util.List;
import java.util.regex.Pattern;

/** The statements that clients send. Each is also an HTTP endpoint, and all their values are whole numbers. */
enum Query {
    ADJUST("update account set balance = balance + :amount where id = :id"),
    RECORD("insert into transfer (id, source, target, amount) values (:id, :source, :target, :amount)"),
    FIND("select id, amount from transfer where id = :id"),
    TOTAL("select sum(balance) as total from account"),
    // A write that was given up may arrive late, and must not undo a newer one.
    WRITE_NOTE("update note set version = :version where teller = :teller and version < :bound"),
    READ_NOTE("select teller, version from note where teller = :teller"),
    // It names a row, so that it goes to a shard, a replica or the cache.
    READ_MARKER("select MARKER as marker from account where id = :id"),
    BULK("select id, pad as pad1, pad as pad2, pad as pad3, pad as pad4 from bulk"),
    FORBIDDEN("delete from bulk where id < 0");

    private static final Pattern PARAMETER = Pattern.compile(":(\\w+)");

    private final String sql;

    Query(String sql) {
        this.sql = sql;
    }

    String named(Dialect dialect) {
        return sql.replace("MARKER", dialect.marker);
    }

    String positional(Dialect dialect) {
        return PARAMETER.matcher(named(dialect)).replaceAll("?");
    }

    List<String> parameters() {
        return PARAMETER.matcher(sql).results().map(found -> found.group(1)).toList();
    }

    boolean reads() {
        return sql.startsWith("select");
    }
}
