package sqlrelay.config.control;

import java.util.List;

/**
 * One relay process at one moment.
 *
 * @param configFile the absolute path of the file that it was started from
 * @param logFile the file that it logs to, or empty if it logs to standard error alone
 * @param directory its working directory
 * @param arguments those of {@code relayctl run} that would start it again; none if that is its supervisor's job
 */
public record RelayStatus(
        long pid,
        String configFile,
        String logFile,
        String directory,
        List<String> arguments,
        long uptimeMillis,
        List<InstanceStatus> instances) {}
