package sqlrelay.config;

import static sqlrelay.config.Elements.AUTH;
import static sqlrelay.config.Elements.CONNECTION;
import static sqlrelay.config.Elements.PASSWORD_ENCRYPTION;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.TEXT;

import java.util.List;

/** The original SQL Relay's settings that have no effect here, each with what {@code check} says of it. */
final class InertSettings {
    static final SettingsTable TABLE = new SettingsTable();

    static {
        String asNeeded = "cursors are made as they are needed, up to maxcursors";
        TABLE.instance("cursors", TEXT, "", "Cursors opened at start.").needless(asNeeded);
        TABLE.instance("cursors_growby", TEXT, "", "Cursors added at a time.").needless(asNeeded);
        TABLE.instance("reloginatstart", TEXT, "", "Keep trying a database that is down at start.")
                .needless("the relay always keeps trying");
        TABLE.instance("translatebindvariables", FLAG, "no", "Rewrite placeholders into the database's style.")
                .needless("every style of placeholder always works");
        TABLE.add(CONNECTION, "behindloadbalancer", FLAG, "no", "One dead connection does not mark the server down.")
                .needless("only a failed attempt to connect marks a server down");
        TABLE.instance("handoff", TEXT, "", "How clients pass between processes.")
                .needless("the relay is one process");
        TABLE.instance("sessionhandler", TEXT, "", "Threads or processes for clients.")
                .needless("the relay is one process");
        TABLE.instance("debug", TEXT, "none", "Subsystems to trace.").ignored("set the relay's log level instead");
        String realBinds = "bind values always reach the database as values, never pasted into SQL";
        TABLE.instance("fakeinputbindvariables", FLAG, "no", "Paste bind values into the SQL.")
                .ignored(realBinds);
        TABLE.instance("fakeinputbindvariablesdateformat", TEXT, "", "The format of pasted dates.")
                .ignored(realBinds);
        TABLE.instance("fakeinputbindvariablesunicodestrings", FLAG, "no", "Paste strings as N'...'.")
                .ignored(realBinds);
        for (String name :
                List.of("datetimeformat", "dateformat", "timeformat", "dateddmm", "dateyyyyddmm", "datedelimiters")) {
            TABLE.instance(name, TEXT, "", "Reformats dates in results.")
                    .refused("format dates in SQL or in the application");
        }
        TABLE.listener("krb", FLAG, "no", "Require Kerberos of clients.")
                .refused("use tls=\"yes\" with passwords or client certificates");
        for (String name : List.of("krbservice", "krbkeytab", "krbmech", "krbflags")) {
            TABLE.listener(name, TEXT, "", "Tunes Kerberos.").needless("Kerberos is not implemented");
        }
        for (Element module : List.of(AUTH, PASSWORD_ENCRYPTION)) {
            TABLE.add(module, "debug", FLAG, "no", "Trace the module.").ignored("set the relay's log level instead");
        }
    }

    private InertSettings() {}
}
