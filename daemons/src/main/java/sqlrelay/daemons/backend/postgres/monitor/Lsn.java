package sqlrelay.daemons.backend.postgres.monitor;

import sqlrelay.daemons.topology.Position;

/** A place in the write-ahead log, in bytes. It says nothing across timelines. */
record Lsn(long offset) implements Position {
    private static final int PAGE_HEADER = 24;
    private static final int SEGMENT_HEADER = 40;

    static Lsn parse(String text) {
        int slash = text.indexOf('/');
        return new Lsn(Long.parseLong(text, 0, slash, 16) << 32 | Long.parseLong(text, slash + 1, text.length(), 16));
    }

    /** Where the last record ends, if the next is to be inserted here: a standby stops short of an empty page's header. */
    Lsn asEndOfRecord(long pageSize, long segmentSize) {
        if (offset % segmentSize == SEGMENT_HEADER) {
            return new Lsn(offset - SEGMENT_HEADER);
        }
        return offset % pageSize == PAGE_HEADER ? new Lsn(offset - PAGE_HEADER) : this;
    }

    @Override
    public boolean covers(Position other) {
        return other instanceof Lsn lsn && Long.compareUnsigned(offset, lsn.offset) >= 0;
    }
}
