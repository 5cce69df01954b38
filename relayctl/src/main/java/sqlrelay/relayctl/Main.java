package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.OptionalInt;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.ParseResult;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.query.Query;

/** The jar's entry point. The first argument names the program; without one of those names it is {@code relayctl}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && arguments[0].equals("query")) {
            // Scripts call it in loops, and its plain form needs no option parser.
            OptionalInt status = Query.runWithoutFlags(Arrays.asList(arguments).subList(1, arguments.length));
            if (status.isPresent()) {
                System.exit(status.getAsInt());
            }
        }
        System.exit(run(
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                arguments));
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
