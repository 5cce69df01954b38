package sqlrelay.daemons.instance;

import java.util.List;
import java.util.function.Function;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Replication;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.jdbc.JdbcBackend;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.postgres.PgBackend;
import sqlrelay.daemons.replication.ReplicatedBackend;
import sqlrelay.daemons.route.router.RouterBackend;

/** Picks the back end for an instance's database. */
final class Backends {
    private Backends() {}

    static Backend create(BackendContext context, Instance instance, Function<String, Instance> others) {
        if (Replication.isOn(context.config().get())) {
            return ReplicatedBackend.create(context, instance::clients);
        }
        return switch (context.config().get().dbase()) {
            case POSTGRESQL -> new PgBackend(context);
            case MYSQL -> new MyBackend(context);
            case ROUTER -> RouterBackend.create(context, members(instance.config(), others), instance::clients);
            default -> new JdbcBackend(context);
        };
    }

    static List<RouterBackend.InstanceMember> members(InstanceConfig router, Function<String, Instance> others) {
        return router.members().stream()
                .<RouterBackend.InstanceMember>map(member ->
                        new MemberInstance(others.apply(member.instance().id()), member.user()))
                .toList();
    }
}
