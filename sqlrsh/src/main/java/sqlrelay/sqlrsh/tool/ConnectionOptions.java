package sqlrelay.sqlrsh.tool;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Dialect;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * How every tool is told where the relay is: by five words, by flags, or by an instance of a configuration file. Use it
 * as a picocli mixin, with {@link Parsing} as the command's model transformer. Mistakes are a {@link RelayError}.
 */
public final class ConnectionOptions {
    public static final String WORDS = "HOST PORT SOCKET USER PASSWORD";
    public static final String PASSWORD_VARIABLE = "SQLRELAY_PASSWORD";

    /** No argument of a process can hold it. */
    private static final String NO_FLAG = "\0";

    private static final int WORD_COUNT = 5;
    private static final int PASSWORD_WORD = 4;

    @Parameters(
            paramLabel = WORDS,
            hideParamSyntax = true,
            description = "An empty HOST or SOCKET means none. An empty PASSWORD is taken from -passwordfile, $"
                    + PASSWORD_VARIABLE + " or a prompt.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = {"-host", "--host"},
            paramLabel = "HOST",
            description = "The relay's host (default: localhost).")
    private @Nullable String host;

    @Option(
            names = {"-port", "--port"},
            paramLabel = "PORT",
            description = "Its sqlrclient port (default: 9000).")
    private @Nullable String port;

    @Option(
            names = {"-socket", "--socket"},
            paramLabel = "SOCKET",
            description = "Its Unix socket, which is tried first.")
    private @Nullable String socket;

    @Option(
            names = {"-user", "--user"},
            paramLabel = "USER",
            description = "The login.")
    private @Nullable String user;

    @Option(
            names = {"-password", "--password"},
            paramLabel = "PASSWORD",
            description = "Its password, which other users can see in the process list.")
    private @Nullable String password;

    @Option(
            names = {"-passwordfile", "--password-file"},
            paramLabel = "FILE",
            description = "Take the password from the file's first line.")
    private @Nullable String passwordFile;

    @Option(
            names = {"-id", "--id"},
            paramLabel = "ID",
            description = "Take the address and first login from this instance's configuration.")
    private @Nullable String id;

    @Option(
            names = {"-config", "--config"},
            paramLabel = "FILE",
            description = "The configuration (default: /etc/sqlrelay/sqlrelay.conf).")
    private @Nullable String config;

    @Option(
            names = {"-dialect", "--dialect"},
            paramLabel = "NAME",
            description = "v3, v2 or v1 for the original SQL Relay, which takes the password in clear.")
    private @Nullable String dialect;

    @Option(
            names = {"-clearpassword", "--clear-password"},
            description = "Send the password itself if the relay asks for it, even without TLS.")
    private boolean clearPassword;

    @Mixin
    private TlsOptions tls = new TlsOptions();

    @Option(
            names = {"-h", "-help", "--help"},
            usageHelp = true,
            description = "Show this help.")
    @SuppressWarnings("UnusedVariable") // Read by picocli.
    private boolean help;

    private String address = "";

    /** Lets a password or a statement begin with a dash, and keeps picocli from quoting either in an error. */
    public static class Parsing implements IModelTransformer, IParameterPreprocessor {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().overwrittenOptionsAllowed(true);
            command.usageMessage().sortOptions(false).longOptionsMaxWidth(38).width(110);
            return command.preprocessor(this).exitCodeOnInvalidInput(ExitStatus.USAGE);
        }

        /** Marks each word with a dash that is not exactly a flag, or picocli would read -formt as -f ormt. */
        @Override
        public boolean preprocess(
                Stack<String> words, CommandSpec command, @Nullable ArgSpec none, Map<String, Object> info) {
            boolean isValue = false;
            for (int index = words.size() - 1; index >= 0 && !words.get(index).equals("--"); index--) {
                String word = words.get(index);
                OptionSpec flag = command.optionsMap().get(word.split("=", -1)[0]);
                if (flag == null && !isValue && word.startsWith("-")) {
                    words.set(index, NO_FLAG + word);
                }
                isValue = flag != null && flag.arity().min() > 0 && !word.contains("=");
            }
            return false;
        }
    }

    /** The options of a command line without flags. */
    public static ConnectionOptions ofWords(List<String> words) {
        ConnectionOptions options = new ConnectionOptions();
        options.words.addAll(words);
        return options;
    }

    /** Removes the last word, for a tool that takes one after the connection's. Call it before {@link #settings}. */
    public String takeOperand(String label) {
        unmarkWords();
        if (words.size() != 1 && words.size() != WORD_COUNT + 1) {
            throw wrongWords(WORDS + " " + label);
        }
        rejectUnknownFlags();
        return words.remove(words.size() - 1);
    }

    /** Resolves the options, which may read files and ask for the password. */
    public ConnectionSettings settings() {
        Target base = id != null || config != null
                ? Target.fromConfig(
                        config == null ? ConfigFiles.DEFAULT : TextFiles.path(ConfigFiles.withoutScheme(config)),
                        id,
                        user)
                : new Target("", ConnectionSettings.DEFAULT_PORT, "", false, "", null);
        if (!words.isEmpty()) {
            takeWords();
        } else if (host == null && port == null && socket == null && id == null && config == null && user == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "no relay is named",
                    "",
                    "Give " + WORDS + ", or -host and -user, or -id. See --help.");
        }
        boolean moved = host != null || port != null || socket != null;
        String chosenSocket = socket != null ? socket : moved ? "" : base.socket();
        String chosenHost = host != null ? host : socket != null && port == null ? "" : base.host();
        if (host == null && chosenHost.isEmpty() && (chosenSocket.isEmpty() || port != null)) {
            chosenHost = "localhost";
        }
        int chosenPort = port == null || port.isEmpty() ? base.port() : parsePort(port);
        String login = user != null ? user : base.user();
        address = new Target(chosenHost, chosenPort, chosenSocket, false, login, null).toString();

        ConnectionSettings settings = new ConnectionSettings()
                .address(chosenHost, chosenPort)
                .socket(chosenSocket)
                .allowClearPassword(clearPassword);
        if (dialect != null) {
            settings.dialect(Dialect.named(dialect));
        }
        tls.applyTo(settings, base.tls());
        return settings.login(login, findPassword(login, base.password()));
    }

    /** The relay's address for people, once {@link #settings} has been called. */
    public String address() {
        return address;
    }

    private void unmarkWords() {
        for (int index = 0; index < words.size(); index++) {
            words.set(index, words.get(index).replace(NO_FLAG, ""));
        }
    }

    private void takeWords() {
        unmarkWords();
        if (words.size() != WORD_COUNT && words.size() != PASSWORD_WORD) {
            throw wrongWords(WORDS);
        }
        rejectUnknownFlags();
        if (host != null || port != null || socket != null || user != null || id != null || config != null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the relay is named both by words and by flags",
                    "",
                    "Give either " + WORDS + " or the flags.");
        }
        // SQL Relay's guide has the socket first for backupschema, and the port first elsewhere.
        boolean socketFirst = !isDigits(words.get(1)) && isDigits(words.get(2));
        host = words.get(0);
        port = words.get(socketFirst ? 2 : 1);
        socket = words.get(socketFirst ? 1 : 2);
        user = words.get(3);
        if (words.size() == WORD_COUNT && !words.get(PASSWORD_WORD).isEmpty()) {
            password = words.get(PASSWORD_WORD);
        }
    }

    private String findPassword(String login, @Nullable String configured) {
        if (password != null && !password.isEmpty()) {
            return password;
        }
        if (passwordFile != null) {
            return TextFiles.read(passwordFile).lines().findFirst().orElse("");
        }
        if (configured != null) {
            return configured;
        }
        String variable = System.getenv(PASSWORD_VARIABLE);
        if (variable != null) {
            return variable;
        }
        return !login.isEmpty() && PasswordPrompt.isPossible() ? PasswordPrompt.ask(login) : "";
    }

    private RelayError wrongWords(String expected) {
        rejectUnknownFlags();
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "expected " + expected + ", but got " + words.size() + (words.size() == 1 ? " word" : " words"),
                "",
                "Write \"\" for one that is empty, and quote one that has spaces. See --help.");
    }

    private void rejectUnknownFlags() {
        for (int index = 0; index < words.size(); index++) {
            if (index != PASSWORD_WORD && isFlag(words.get(index))) {
                String name = words.get(index).split("=", -1)[0];
                throw new RelayError(ErrorKind.INVALID_INPUT, "unknown option " + name, "", "See --help.");
            }
        }
    }

    /** Whether the word looks like a flag, rather than like SQL that opens with a comment. */
    public static boolean isFlag(String word) {
        return word.length() > 1 && word.charAt(0) == '-' && word.indexOf('\n') < 0;
    }

    private static int parsePort(String text) {
        if (!isDigits(text) || text.length() > 5) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "the port is not a number", "", "The order is " + WORDS + ".");
        }
        return Integer.parseInt(text);
    }

    private static boolean isDigits(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) < '0' || text.charAt(at) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }
}
