package sqlrelay.relayctl;

import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.config.Problem;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.DatabaseCheck;
import sqlrelay.daemons.EndpointCheck;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.control.RunAs;
import sqlrelay.daemons.log.Logging;

@Command(
        name = "check",
        description = {
            "Check the configuration, its certificates, and its HTTP endpoints against the database.",
            "Lists every problem with its file, line and column, and notes the defaults that differ from the original"
                    + " SQL Relay's. The exit status is 1 if there is an error."
        })
final class CheckCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Option(names = "--connect", description = "Also log in to each database.")
    boolean connect;

    @Override
    public Integer call() {
        LoadResult whole = ConfigLoader.load(target.configFile());
        LoadResult chosen = whole.select(target.idOrNull());
        int errors = chosen.errors().size();
        Set<String> noted = new HashSet<>();
        for (Problem problem : chosen.problems()) {
            if (problem.severity() != Problem.Severity.NOTE) {
                err().println(problem);
            } else if (noted.add(problem.message())) {
                // Said for each instance, the same notes would bury the errors.
                out().println(problem);
            }
        }
        if (errors == 0) {
            for (InstanceConfig instance : chosen.config().instances()) {
                errors += checkSurroundings(instance) + (connect ? tryDatabases(this, instance) : 0);
            }
        }
        if (errors > 0) {
            err().println(chosen.source() + ": " + errors + (errors == 1 ? " error" : " errors"));
            return 1;
        }
        for (InstanceConfig instance : whole.config().instances()) {
            if (chosen.config().instance(instance.id()).isPresent()) {
                out().println(instance.id() + ": ok");
            } else if (target.id.isEmpty()) {
                out().println(instance.id() + ": not enabled, so not checked; name it with --id");
            }
        }
        return 0;
    }

    /** Prints the outcome for each server, and returns how many failed. */
    static int tryDatabases(BaseCommand command, InstanceConfig instance) {
        Logging.setThreshold(Logging.Threshold.OFF);
        int failures = 0;
        try {
            for (ServerStatus server : DatabaseCheck.run(instance)) {
                String subject = "%s: server \"%s\" (%s): ".formatted(instance.id(), server.id(), server.address());
                if (server.lastError().isEmpty()) {
                    command.out().println(subject + "connected");
                } else {
                    command.err().println(subject + server.lastError() + loginHint(instance, server));
                    failures++;
                }
            }
        } catch (RelayError unusable) {
            command.err().println(instance.id() + ": " + unusable.fullText());
            failures++;
        }
        return failures;
    }

    /** A converted pgbouncer.ini may have no login for the relay itself. */
    private static String loginHint(InstanceConfig instance, ServerStatus server) {
        boolean lacksUser = instance.dbase() == Dbase.POSTGRESQL
                && instance.servers().stream()
                        .anyMatch(configured -> configured.id().equals(server.id())
                                && configured.connectString().get("user").isEmpty());
        return lacksUser ? "; add user= and password= to its connect string" : "";
    }

    private int checkSurroundings(InstanceConfig instance) {
        try {
            RunAs.check(instance);
        } catch (RelayError otherAccount) {
            // Whoever checks a file need not be the one who will run it.
            err().println("warning: " + otherAccount.fullText());
        }
        int errors = 0;
        for (ListenerConfig listener : instance.listeners()) {
            try {
                ServerTls.load(listener);
            } catch (RelayError bad) {
                err().println(listener.section().place() + ": error: " + bad.fullText());
                errors++;
            }
            if (listener.protocol() == Protocol.HTTP) {
                Logging.setThreshold(Logging.Threshold.OFF);
                for (Problem problem : EndpointCheck.run(instance, listener)) {
                    err().println(problem);
                    errors += problem.severity() == Problem.Severity.ERROR ? 1 : 0;
                }
            }
        }
        return errors;
    }
}
