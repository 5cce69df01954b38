package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Outcome;

/**
 * What a piece of SQL does by itself, and what it uses. Readers fill it in; {@link PgCatalog#follow} adds what the
 * objects that it uses do in turn.
 */
final class Code extends Outcome {
    /** One use of one catalog object. */
    record Link(Use use, long oid) {}

    /** One use of whichever objects have a name. */
    record Mention(Use use, Name name) {}

    /** Code that DDL attaches to a relation, or with no owner, to a temporary object. */
    record Attachment(@Nullable Name owner, Code code) {}

    final Set<Long> peekedSequences = new HashSet<>();

    /** Calls a user's IMMUTABLE function, whose result a kept plan would keep even if the label is untrue. */
    boolean foldsUserCode;

    final Set<Link> links = new HashSet<>();
    /** The value is whether the name is sure to be such an object, so that its absence counts. */
    final Map<Mention, Boolean> mentions = new HashMap<>();

    final List<Attachment> attachments = new ArrayList<>();

    void link(Use use, long oid) {
        links.add(new Link(use, oid));
    }

    void mention(Use use, Name name, boolean certain) {
        mentions.merge(new Mention(use, name), certain, Boolean::logicalOr);
    }

    /** Takes in what other code does by itself. */
    void addOutcome(Code other) {
        include(other);
        peekedSequences.addAll(other.peekedSequences);

        foldsUserCode |= other.foldsUserCode;
    }

    /** Takes in what other code does and uses. */
    void addAll(Code other) {
        addOutcome(other);
        dependsOnLiterals |= other.dependsOnLiterals;
        links.addAll(other.links);
        other.mentions.forEach((mention, certain) -> mentions.merge(mention, certain, Boolean::logicalOr));
        attachments.addAll(other.attachments);
    }
}
