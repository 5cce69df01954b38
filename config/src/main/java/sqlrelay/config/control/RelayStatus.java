package sqlrelay.config.control;

import java.util.List;

/**
 * One relay process at one moment.
 *
 * @param configFile the absolute path of the file that it was started from
 * @param logFile the file that it logs to, or empty if it logs to standard error alone
 */
public record RelayStatus(
        long pid, String configFile, String logFile, long uptimeMillis, List<InstanceStatus> instances) {}
