package sqlrelay.config.control;

/**
 * What a router's planner has done since it started.
 *
 * @param planned the queries for which no kept plan would do
 * @param spilledBytes what is on disk now
 */
public record PlannerStatus(
        boolean exists, int running, long queries, long planned, long fetchedRows, long spilledBytes) {
    public static final PlannerStatus NONE = new PlannerStatus(false, 0, 0, 0, 0, 0);

    /** Its row in {@link View#PLANNER}. */
    void addTo(Table table, String instance) {
        if (exists) {
            table.add(instance, running, queries, planned, fetchedRows, spilledBytes);
        }
    }
}
