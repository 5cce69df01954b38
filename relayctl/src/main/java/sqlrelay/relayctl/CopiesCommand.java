package sqlrelay.relayctl;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.config.control.View;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "copies",
        description = {
            "List, verify, reseed or drop the copies of a replicated instance.",
            "verify compares copies with the lead, admits those that equal it and takes out those that don't. reseed"
                    + " ERASES a copy that is out, fills it from the lead and verifies it. Writes wait during both. drop"
                    + " takes a copy out; for a lead that doesn't answer, first make sure that it is down."
        })
final class CopiesCommand extends BaseCommand {
    enum Action {
        LIST,
        VERIFY,
        RESEED,
        DROP
    }

    @Parameters(
            index = "0",
            paramLabel = "ACTION",
            arity = "0..1",
            description = "list (the default), verify, reseed or drop.")
    Action action = Action.LIST;

    @Parameters(
            index = "1",
            paramLabel = "SERVER",
            arity = "0..1",
            description = "Its connectionid. Without one, verify takes all.")
    String server = "";

    @Mixin
    Target target = new Target();

    @Override
    public Integer call() throws IOException {
        List<RunningInstance> instances = target.instances().stream()
                .filter(instance -> instance.status().replication().exists())
                .toList();
        if (instances.isEmpty()) {
            throw refusal("no running instance has replication=\"statement\"", "See \"relayctl status\".");
        }
        if (action == Action.LIST) {
            TablePrinter.columns(
                    View.COPIES.of(
                            instances.stream().map(RunningInstance::status).toList()),
                    out());
            return 0;
        }
        if (instances.size() > 1) {
            throw refusal("several running instances replicate", "Name one with --id, and its relay with --config.");
        }
        if (server.isEmpty() && action != Action.VERIFY) {
            throw refusal(View.words(action) + " needs a server", "See \"relayctl copies\".");
        }
        RunningInstance instance = instances.get(0);
        print(instance.relay().mendCopy(ControlRequest.Action.valueOf(action.name() + "_COPY"), instance.id(), server));
        return 0;
    }

    private static RelayError refusal(String message, String hint) {
        return new RelayError(ErrorKind.INVALID_INPUT, message, "", hint);
    }
}
