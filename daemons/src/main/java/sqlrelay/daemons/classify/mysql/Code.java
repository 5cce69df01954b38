package sqlrelay.daemons.classify.mysql;

import java.util.HashSet;
import java.util.Set;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Outcome;
import sqlrelay.daemons.session.Recall;

/** What a piece of SQL does by itself, and what it uses. {@link MyCatalog#follow} adds what those objects do. */
final class Code extends Outcome {
    /** A way in which a statement can involve an object; each runs different code. */
    enum Use {
        READ,
        INSERT,
        UPDATE,
        DELETE,
        FUNCTION,
        PROCEDURE,
        /** Calls a routine of one of MariaDB's packages. */
        PACKAGE;

        boolean isCall() {
            return this == FUNCTION || this == PROCEDURE || this == PACKAGE;
        }
    }

    record Link(Use use, Name name) {}

    /** The database that stores the code; empty for a client's text. */
    final String home;
    /** Names as written. */
    final Set<Link> mentions = new HashSet<>();
    /** Names that need not be in the catalog: common table expressions, aliases, temporary tables, what DDL makes. */
    final Set<String> localNames = new HashSet<>();

    final Inheritance inheritance = new Inheritance();

    /** It runs dynamic SQL whose text is put together on the server. */
    boolean runsUnseenText;

    /** One of its literals begins with the word KILL. */
    boolean spellsKill;

    Code(String home) {
        this.home = home;
    }

    boolean isStored() {
        return !home.isEmpty();
    }

    /** A keyword or another server's function can be a stored function's name, so those are looked up too. */
    boolean mayBeMissing(Link mention) {
        Name name = mention.name();
        return mention.use().isCall()
                ? mention.use() == Use.FUNCTION && name.database().isEmpty() && Words.BUILT_IN.contains(name.name())
                : localNames.contains(name.name());
    }

    void mention(Use use, Name name) {
        Link link = new Link(use, name);
        mentions.add(link);
        inheritance.onMention(link);
    }

    /** @param mayBeOwn whether a statement or handler of the same body has come before */
    void ask(Recall recall, boolean mayBeOwn) {
        if (inheritance.ask(recall) || !mayBeOwn) {
            add(Effect.READS_DIAGNOSTICS);
        }
    }
}
