package sqlrelay.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;

/** Initialised data folders, kept between runs: copying one takes a fraction of the time that making it does. */
final class Templates {
    private static final int FORMAT = 2;

    private Templates() {}

    /** Fills {@code target} from the template for this server binary, or by {@code initialise} the first time. */
    static void fill(Path target, Path serverBinary, Consumer<Path> initialise) {
        try {
            Path template = Path.of(System.getProperty("java.io.tmpdir"))
                    .resolve("sqlrelay-template-%d-%s-%s-%d"
                            .formatted(
                                    FORMAT,
                                    System.getProperty("user.name"),
                                    serverBinary.getFileName(),
                                    Files.getLastModifiedTime(serverBinary).toMillis()));
            // A folder that another user put under this name in the shared temporary folder is not trusted.
            if (Files.exists(template) && Files.getOwner(template).equals(Files.getOwner(target.getParent()))) {
                Command.of("cp", "-a", template, target).output();
                return;
            }
            initialise.accept(target);
            keep(target, template);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void keep(Path data, Path template) throws IOException {
        Path copy = data.resolveSibling("template");
        Command.of("cp", "-a", data, copy).output();
        try {
            Files.move(copy, template, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException anotherRunWasFirst) {
            Scratch.delete(copy);
        }
    }
}
