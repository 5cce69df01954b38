package sqlrelay.daemons.topology;

/** What the relay remembers of a server, also while that is down and across its own restarts. */
record Memory(Kind kind, String lineage, long term) {
    enum Kind {
        WRITER,
        /** It followed another, and refused writes. */
        GUARDED_REPLICA,
        /** It followed another, yet would have taken writes. */
        OPEN_REPLICA,
        /** It has only ever been seen to refuse writes and follow nobody. */
        READ_ONLY,
        SUPERSEDED
    }

    Memory as(Kind other) {
        return new Memory(other, lineage, term);
    }

    boolean mayShareLineageWith(Memory other) {
        return lineage.isEmpty() || other.lineage.isEmpty() || lineage.equals(other.lineage);
    }
}
