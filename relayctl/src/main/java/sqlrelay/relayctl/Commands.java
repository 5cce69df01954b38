package sqlrelay.relayctl;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import sqlrelay.sqlrsh.SettingFlags;
import sqlrelay.sqlrsh.Sqlrsh;

/**
 * Every command in the jar. Classes are given by name, so that a start loads only the one that it runs. Each is a
 * picocli command with a constructor without arguments.
 */
public final class Commands {
    record Entry(String name, String className) {
        CommandLine load() {
            try {
                return new CommandLine(Class.forName(className));
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException("the jar lacks the command " + name, e);
            }
        }
    }

    /** The programs beside {@code relayctl}. Each has a link in {@code bin/}. */
    private static final List<Entry> PROGRAMS = List.of(
            new Entry("sqlrsh", "sqlrelay.sqlrsh.Sqlrsh"),
            new Entry("query", "sqlrelay.sqlrsh.query.Query"),
            new Entry("fields", "sqlrelay.sqlrsh.query.Fields"),
            new Entry("backupschema", "sqlrelay.backupschema.BackupSchema"),
            new Entry("restoreschema", "sqlrelay.backupschema.RestoreSchema"),
            new Entry("sqlr-start", "sqlrelay.relayctl.OriginalCommands$Start"),
            new Entry("sqlr-stop", "sqlrelay.relayctl.OriginalCommands$Stop"),
            new Entry("sqlr-status", "sqlrelay.relayctl.OriginalCommands$Status"),
            new Entry("sqlr-listener", "sqlrelay.relayctl.OriginalCommands$Listener"),
            new Entry("sqlr-connection", "sqlrelay.relayctl.OriginalCommands$Connection"),
            new Entry("sqlr-cachemanager", "sqlrelay.relayctl.CacheManagerCommand"),
            new Entry("killsqlr", "sqlrelay.relayctl.KillSqlrCommand"));

    /** The subcommands of {@code relayctl}, in the order of its help. */
    private static final List<Entry> SUBCOMMANDS = List.of(
            new Entry("demo", "sqlrelay.relayctl.DemoCommand"),
            new Entry("run", "sqlrelay.relayctl.RunCommand"),
            new Entry("start", "sqlrelay.relayctl.StartCommand"),
            new Entry("stop", "sqlrelay.relayctl.StopCommand"),
            new Entry("restart", "sqlrelay.relayctl.RestartCommand"),
            new Entry("status", "sqlrelay.relayctl.StatusCommand"),
            new Entry("reload", "sqlrelay.relayctl.ReloadCommand"),
            new Entry("pause", "sqlrelay.relayctl.PauseCommand"),
            new Entry("resume", "sqlrelay.relayctl.ResumeCommand"),
            new Entry("check", "sqlrelay.relayctl.CheckCommand"),
            new Entry("config", "sqlrelay.relayctl.ConfigCommand"),
            new Entry("top", "sqlrelay.relayctl.TopCommand"),
            new Entry("init", "sqlrelay.relayctl.InitCommand"),
            new Entry("passwd", "sqlrelay.relayctl.PasswdCommand"),
            new Entry("show", "sqlrelay.relayctl.ShowCommand"),
            new Entry("kill", "sqlrelay.relayctl.KillCommand"),
            new Entry("drain", "sqlrelay.relayctl.DrainCommand"),
            new Entry("switchover", "sqlrelay.relayctl.SwitchoverCommand"),
            new Entry("copies", "sqlrelay.relayctl.CopiesCommand"),
            new Entry("cache", "sqlrelay.relayctl.CacheCommand"),
            new Entry("logs", "sqlrelay.relayctl.LogsCommand"));

    private Commands() {}

    /** The command line for a program, with only the subcommand that the first argument names, if it names one. */
    static CommandLine load(String program, String firstArgument) {
        for (Entry entry : PROGRAMS) {
            if (entry.name().equals(program)) {
                return entry.load();
            }
        }
        for (Entry entry : SUBCOMMANDS) {
            if (entry.name().equals(firstArgument)) {
                return relayctl(List.of(entry));
            }
        }
        return relayctl(SUBCOMMANDS);
    }

    static boolean isProgram(String name) {
        for (Entry entry : PROGRAMS) {
            if (entry.name().equals(name)) {
                return true;
            }
        }
        return name.equals("relayctl");
    }

    /** Every program with all its subcommands and flags. */
    public static List<CommandLine> all() {
        List<CommandLine> programs = new ArrayList<>(List.of(relayctl(SUBCOMMANDS)));
        for (Entry entry : PROGRAMS) {
            CommandLine program = entry.load();
            if (program.getCommand() instanceof Sqlrsh) {
                SettingFlags.addTo(program.getCommandSpec());
            }
            programs.add(program);
        }
        return programs;
    }

    private static CommandLine relayctl(List<Entry> subcommands) {
        CommandLine relayctl = new CommandLine(new Relayctl());
        for (Entry entry : subcommands) {
            relayctl.addSubcommand(entry.name(), entry.load());
        }
        return relayctl;
    }
}
