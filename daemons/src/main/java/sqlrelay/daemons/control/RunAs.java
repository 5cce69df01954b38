package sqlrelay.daemons.control;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.attribute.UserPrincipalLookupService;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Setting;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A JVM can't change its user, so an instance that names one runs only in a process that already is that user. */
public final class RunAs {
    private RunAs() {}

    public static void check(InstanceConfig instance) {
        String user = instance.get(Settings.RUN_AS_USER);
        String group = instance.get(Settings.RUN_AS_GROUP);
        if (user.isEmpty() && group.isEmpty()) {
            return;
        }
        UnixSystem process = new UnixSystem();
        UserPrincipalLookupService accounts = FileSystems.getDefault().getUserPrincipalLookupService();
        Setting<String> setting = Settings.RUN_AS_USER;
        try {
            // The service takes numbers as well as names, and principals are equal by number.
            if (!user.isEmpty()
                    && !accounts.lookupPrincipalByName(user)
                            .equals(accounts.lookupPrincipalByName(Long.toString(process.getUid())))) {
                throw refusal(instance, setting, "this process runs as " + System.getProperty("user.name"));
            }
            setting = Settings.RUN_AS_GROUP;
            if (!group.isEmpty()
                    && !accounts.lookupPrincipalByGroupName(group)
                            .equals(accounts.lookupPrincipalByGroupName(Long.toString(process.getGid())))) {
                throw refusal(instance, setting, "this process has the group " + process.getGid());
            }
        } catch (IOException e) {
            throw refusal(instance, setting, "there is no such account");
        }
    }

    private static RelayError refusal(InstanceConfig instance, Setting<String> setting, String why) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "%s: %s is \"%s\", but %s"
                        .formatted(instance.section().place(setting), setting, instance.get(setting), why),
                "the relay can't switch accounts once it has started",
                "Start it as that account (runuser -u USER -g GROUP -- relayctl start, or User= in its unit), or remove "
                        + setting + ".");
    }
}
