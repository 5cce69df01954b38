package sqlrelay.relayctl;

import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;

/** An instance, and the process that runs it. */
record RunningInstance(ControlClient relay, InstanceStatus status) {
    String id() {
        return status.id();
    }
}
