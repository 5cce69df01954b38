package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "relayctl",
        description = "Runs and controls SQL Relay, a database connection pool, proxy and load balancer.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Relayctl.Version.class)
final class Relayctl {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"SQL Relay " + Relayctl.class.getPackage().getImplementationVersion()};
        }
    }
}
