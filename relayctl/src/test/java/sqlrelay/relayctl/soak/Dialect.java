package sqlrelay.relayctl.soak;

/** How a session of each database keeps a number, which is 0 until it is set. */
enum Dialect {
    POSTGRESQL(
            "select set_config('soak.marker', '%d', false)",
            "cast(coalesce(nullif(current_setting('soak.marker', true), ''), '0') as bigint)"),
    MARIADB("set @marker = %d", "cast(coalesce(@marker, 0) as signed)"),
    SQLITE("pragma cache_size = %d", "(select max(cache_size, 0) from pragma_cache_size)");

    final String marker;
    private final String setMarker;

    Dialect(String setMarker, String marker) {
        this.setMarker = setMarker;
        this.marker = marker;
    }

    String setMarker(long value) {
        return setMarker.formatted(value);
    }
}
