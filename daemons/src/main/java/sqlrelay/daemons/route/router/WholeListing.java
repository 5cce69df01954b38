package sqlrelay.daemons.route.router;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.daemons.route.Whole;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Like;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Makes a member's list that of the whole: under the router's name, and with the relay's tables as the system's. */
final class WholeListing extends ForwardingSink {
    // Places in JDBC's list of tables.
    private static final int SCHEMA = 1;
    private static final int TYPE = 3;

    private final Whole whole;
    private final Listing listing;
    private final boolean decidesTypes;
    private List<Boolean> namesCatalog = List.of();

    WholeListing(Whole whole, Listing listing, ResultSink sink) {
        super(sink);
        this.whole = whole;
        this.listing = listing;
        this.decidesTypes =
                listing.kind() == ListKind.TABLES && !whole.systemSchemas().isEmpty();
    }

    Listing forMember() {
        return new Listing(
                listing.kind(),
                whole.name().equals(listing.catalog()) ? null : listing.catalog(),
                listing.schema(),
                listing.object(),
                listing.member(),
                decidesTypes ? List.of() : listing.tableTypes());
    }

    @Override
    public void onColumns(List<Column> columns) {
        namesCatalog = columns.stream()
                .map(column -> column.name().toUpperCase(Locale.ROOT).matches(".*_CAT(ALOG)?"))
                .toList();
        super.onColumns(columns);
    }

    @Override
    public boolean onRow(Row row) {
        if (listing.kind() == ListKind.CATALOGS) {
            return true;
        }
        @Nullable String[] texts = new String[row.size()];
        for (int at = 0; at < texts.length; at++) {
            texts[at] = namesCatalog.get(at) && row.length(at) >= 0 ? whole.name() : row.text(at);
        }
        if (decidesTypes) {
            if (whole.systemSchemas().contains(String.valueOf(texts[SCHEMA]))) {
                texts[TYPE] = "SYSTEM " + texts[TYPE];
            }
            if (!listing.tableTypes().isEmpty() && !listing.tableTypes().contains(String.valueOf(texts[TYPE]))) {
                return true;
            }
        }
        return super.onRow(ArrayRow.ofTexts(texts));
    }

    /** The whole is the only database, whichever its member lists. One row is too little to pause for. */
    @Override
    public void onComplete(Completion completion) {
        if (listing.kind() != ListKind.CATALOGS) {
            super.onComplete(completion);
            return;
        }
        boolean isWanted = listing.catalog() == null || Like.matches(listing.catalog(), whole.name());
        if (isWanted) {
            super.onRow(ArrayRow.ofTexts(whole.name()));
        }
        super.onComplete(new Completion("SELECT", isWanted ? 1 : 0));
    }
}
