package sqlrelay.daemons.differential;

import java.util.List;
import java.util.stream.Collectors;

/**
 * What several clients send, in order. As text, each line is a step: a client's number, then its messages with
 * {@code " | "} between them. What a message means is up to the {@link Player}.
 */
public record History(List<Step> steps) {
    private static final String SEPARATOR = " | ";

    public record Step(int client, List<String> messages) {
        public static Step of(int client, String messages) {
            return new Step(client, List.of(messages.split(" \\| ", -1)));
        }

        @Override
        public String toString() {
            return client + " " + String.join(SEPARATOR, messages);
        }
    }

    public static History parse(String text) {
        return new History(text.lines()
                .map(line -> line.split(" ", 2))
                .map(parts -> Step.of(Integer.parseInt(parts[0]), parts[1]))
                .toList());
    }

    @Override
    public String toString() {
        return steps.stream().map(Step::toString).collect(Collectors.joining("\n"));
    }
}
