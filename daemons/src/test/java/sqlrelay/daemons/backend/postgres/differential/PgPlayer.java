package sqlrelay.daemons.backend.postgres.differential;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import sqlrelay.daemons.differential.History.Step;
import sqlrelay.daemons.differential.Player;

/**
 * Plays a history in PostgreSQL's protocol. Besides the messages of {@link PgClient}, a step may have:
 *
 * <pre>
 * connect [name value]...   the client hangs up, and logs in again with these parameters
 * wait                      the client reads its replies before it sends the rest
 * all ...                   every client that is connected sends the rest, all at once
 * ddl message               the message is sent only while no other client is in a transaction
 * stir                      other clients use the pool, so that the next step finds another connection
 * settle                    the relay has the time to finish what it does in the background
 * </pre>
 */
final class PgPlayer implements Player {
    private final Venue venue;
    private final Map<Integer, PgClient> clients = new TreeMap<>();
    private final Set<Integer> listeners = new HashSet<>();

    PgPlayer(Venue venue) throws IOException {
        this.venue = venue;
        venue.reset();
    }

    @Override
    public List<String> play(Step step) throws IOException {
        List<String> replies = new ArrayList<>();
        int number = step.client();
        List<PgClient> senders = new ArrayList<>();
        boolean mayCopy = false;
        for (String message : step.messages()) {
            String[] words = message.split(" ", -1);
            switch (words[0]) {
                case "connect" -> connect(number, List.of(words).subList(1, words.length));
                case "stir" -> venue.stir();
                case "settle" -> venue.settle(clients.size());
                case "all" -> senders.addAll(clients.values());
                case "wait" -> exchange(senders, mayCopy, replies);
                default -> {
                    if (senders.isEmpty()) {
                        senders.add(clients.containsKey(number) ? clients.get(number) : connect(number, List.of()));
                    }
                    if (!words[0].equals("ddl")) {
                        senders.forEach(sender -> sender.write(message));
                    } else if (clients.values().stream().allMatch(PgClient::isIdle)) {
                        senders.get(0).write(message.substring("ddl ".length()));
                    }
                    mayCopy |= message.contains("from stdin");
                    if (message.contains("listen ")) {
                        listeners.add(number);
                    }
                }
            }
        }
        exchange(senders, mayCopy, replies);
        collectNotifications(replies);
        return replies;
    }

    @Override
    public void close() throws IOException {
        for (PgClient client : clients.values()) {
            client.close();
        }
        venue.settle(0);
    }

    private PgClient connect(int number, List<String> parameters) throws IOException {
        PgClient before = clients.remove(number);
        if (before != null) {
            before.close();
            listeners.remove(number);
            venue.settle(clients.size());
        }
        clients.put(number, new PgClient(venue.logIn(parameters.toArray(String[]::new))));
        return clients.get(number);
    }

    private static void exchange(List<PgClient> senders, boolean mayCopy, List<String> replies) throws IOException {
        for (PgClient sender : senders) {
            sender.send(mayCopy);
        }
        for (PgClient sender : senders) {
            replies.addAll(sender.read());
        }
    }

    /** A notification is on its way once its sender has been answered, so it can't trail two round trips. */
    private void collectNotifications(List<String> replies) throws IOException {
        for (int number : listeners) {
            PgClient listener = clients.get(number);
            for (int trip = 0; trip < 2 && listener != null && listener.isIdle(); trip++) {
                listener.write("S");
                listener.send(false);
                listener.read().stream()
                        .filter(reply -> !reply.equals("Z I"))
                        .forEach(reply -> replies.add("to " + number + ": " + reply));
            }
        }
    }
}
