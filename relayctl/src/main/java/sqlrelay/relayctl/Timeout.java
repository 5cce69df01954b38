package sqlrelay.relayctl;

import java.time.Duration;
import picocli.CommandLine.Option;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** How long a command waits for transactions to end. */
final class Timeout {
    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for transactions. Default: " + ControlRequest.DEFAULT_WAIT_SECONDS + ".")
    int seconds = ControlRequest.DEFAULT_WAIT_SECONDS;

    Duration get() {
        if (seconds < 0) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "--timeout is " + seconds + "; expected 0 or more seconds");
        }
        return Duration.ofSeconds(seconds);
    }
}
