package sqlrelay.daemons.replication;

import java.util.concurrent.CompletableFuture;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.SharingBackend;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.backend.postgres.PgBackend;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.classify.postgres.TextRules;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link.Reading;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** The native back end under a replicated instance. */
sealed interface Servers {
    BackendContext context();

    SharingBackend<?, ?> backend();

    Session openSession(Copy copy, Client client);

    Facts classify(Copy copy, String sql, Reading reading);

    /** The text without what this server takes for a comment, though others may run it. */
    default String heededBy(Copy copy, String sql, Reading reading) {
        return sql;
    }

    default InstanceConfig config() {
        return context().config().get();
    }

    default Knowledge<?> knowledge(Copy copy) {
        return backend().monitorOf(copy.server).catalog().knowledge();
    }

    default CompletableFuture<Void> rereadCatalog(Copy copy) {
        return backend().monitorOf(copy.server).catalog().reread();
    }

    /** A follower's own session can't tell that its COMMIT PREPARED has changed the schema. */
    default void forgetCatalog(Copy copy) {
        backend().monitorOf(copy.server).catalog().invalidate();
    }

    record Postgres(BackendContext context, PgBackend backend) implements Servers {
        @Override
        public Session openSession(Copy copy, Client client) {
            return new PgNeutralSession(
                    copy.postgres(), client, copy.server.config().connectString());
        }

        @Override
        public Facts classify(Copy copy, String sql, Reading reading) {
            String encoding = reading.characterSet().isEmpty() ? "UTF8" : reading.characterSet();
            TextRules rules = new TextRules(!reading.rules().backslashEscapes(), encoding);
            return backend.monitorOf(copy.server)
                    .classifier()
                    .classify(sql, rules)
                    .facts();
        }
    }

    record MariaDb(BackendContext context, MyBackend backend) implements Servers {
        @Override
        public Session openSession(Copy copy, Client client) {
            return new MyNeutralSession(copy.mysql(), client);
        }

        @Override
        public Facts classify(Copy copy, String sql, Reading reading) {
            String mode = (reading.rules().doubleQuotedStrings() ? "" : "ANSI_QUOTES")
                    + (reading.rules().backslashEscapes() ? "" : ",NO_BACKSLASH_ESCAPES");
            String characterSet = reading.characterSet().isEmpty() ? "utf8mb4" : reading.characterSet();
            return backend.monitorOf(copy.server).classifier().classify(sql, new MyTextRules(mode, characterSet));
        }

        @Override
        public String heededBy(Copy copy, String sql, Reading reading) {
            return backend.monitorOf(copy.server).classifier().withoutSkipped(sql, reading.rules());
        }
    }
}
