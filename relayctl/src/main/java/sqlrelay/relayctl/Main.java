package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.ParseResult;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.Sqlrsh;
import sqlrelay.sqlrsh.query.Query;
import sqlrelay.sqlrsh.tool.ConnectionOptions;

/** The jar's entry point. The first argument names the program; without one of those names it is {@code relayctl}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && !hasFlags(arguments)) {
            // Scripts call these in loops, and their plain form needs no option parser.
            List<String> words = Arrays.asList(arguments).subList(1, arguments.length);
            switch (arguments[0]) {
                case "query" -> System.exit(Query.runWithoutFlags(words));
                case "sqlrsh" -> System.exit(Sqlrsh.runWithoutFlags(words));
                default -> {}
            }
        }
        // No option has these types, and loading their converters slows every start.
        System.setProperty("picocli.converters.excludes", "java.(sql|time).*");
        System.exit(run(
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                arguments));
    }

    private static boolean hasFlags(String[] arguments) {
        for (String word : arguments) {
            if (ConnectionOptions.isFlag(word)) {
                return true;
            }
        }
        return false;
    }

    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        boolean named = arguments.length > 0 && Commands.isProgram(arguments[0]);
        String[] rest = Arrays.copyOfRange(arguments, named ? 1 : 0, arguments.length);
        int status = Commands.load(named ? arguments[0] : "relayctl", rest.length > 0 ? rest[0] : "")
                .setOut(out)
                .setErr(err)
                // An argument such as a password may begin with @, and must not be taken for a file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(new ErrorReporter())
                .execute(rest);
        out.flush();
        err.flush();
        return status;
    }

    private static final class ErrorReporter implements IExecutionExceptionHandler {
        @Override
        public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed)
                throws Exception {
            if (!(failure instanceof RelayError error)) {
                throw failure;
            }
            PrintWriter err = command.getErr();
            String program = command.getCommandSpec().root().name();
            error.getMessage().lines().forEach(line -> err.println(program + ": " + line));
            (error.detail() + "\n" + error.hint())
                    .lines()
                    .filter(line -> !line.isEmpty())
                    .forEach(line -> err.println("  " + line));
            return 1;
        }
    }
}
