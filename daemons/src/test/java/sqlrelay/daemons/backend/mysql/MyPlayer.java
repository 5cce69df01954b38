package sqlrelay.daemons.backend.mysql;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.daemons.backend.mysql.MyClient.Prepared;
import sqlrelay.daemons.differential.History;
import sqlrelay.daemons.differential.Player;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;

/**
 * Plays a history whose messages are SQL or one of: {@code !prepare NAME SQL}; {@code !execute}, {@code !again} (without
 * types) or {@code !cursor NAME VALUE...}; {@code !fetch NAME ROWS}; {@code !data NAME TEXT}; {@code !close} or {@code
 * !clear NAME}; {@code !use DATABASE}; {@code !fields TABLE}; {@code !multi on|off}; {@code !ping}; {@code !reset}.
 * {@code $db} is the database's name. Client 3 logs in with latin1 and FOUND_ROWS.
 */
final class MyPlayer implements Player {
    private static final int LATIN1 = 8;
    private static final Prepared UNKNOWN = new Prepared(999_999, 0, List.of());

    private final Stage stage;
    private final boolean direct;
    private final Map<Integer, MyClient> clients = new HashMap<>();
    private final Map<String, Prepared> statements = new HashMap<>();
    private final IdentityHashMap<Prepared, Boolean> withLongData = new IdentityHashMap<>();

    MyPlayer(Stage stage, boolean direct) throws IOException {
        this.stage = stage;
        this.direct = direct;
        try (MyClient client = stage.direct(0, LATIN1)) {
            client.query("delete from item; alter table log auto_increment = 1; truncate table log;"
                    + " insert into item values (1, 'one'), (2, 'two'), (3, 'three')");
        }
    }

    @Override
    public List<String> play(History.Step step) throws IOException {
        if (!clients.containsKey(step.client())) {
            int capabilities = step.client() == 3 ? MyProtocol.CLIENT_FOUND_ROWS : 0;
            int collation = step.client() == 3 ? LATIN1 : MyProtocol.UTF8MB4_GENERAL_CI;
            clients.put(
                    step.client(),
                    direct ? stage.direct(capabilities, collation) : stage.client(capabilities, collation));
            clients.get(step.client()).query("select 1"); // Until then, the server's FOUND_ROWS() is left to chance.
        }
        List<String> answers = new ArrayList<>();
        for (String message : step.messages()) {
            for (String line : send(step.client(), message.replace("$db", stage.name))) {
                answers.add(line.replace(stage.name, "$db").replaceFirst("statement \\(\\d+\\)", "statement (n)"));
            }
        }
        return answers;
    }

    private List<String> send(int number, String message) {
        try {
            return exchange(number, message);
        } catch (IOException lost) {
            return List.of(direct ? "disconnected by the server" : "disconnected by the relay: " + lost);
        }
    }

    private List<String> exchange(int number, String message) throws IOException {
        MyClient client = clients.get(number);
        if (!message.startsWith("!")) {
            return client.query(message);
        }
        String[] words = (message + "  ").split(" ", 3);
        String key = number + words[1];
        String rest = words[2].strip();
        Prepared statement = statements.getOrDefault(key, UNKNOWN);
        switch (words[0]) {
            case "!prepare" -> {
                Prepared prepared = client.prepare(rest);
                statements.put(key, prepared.id() == 0 ? UNKNOWN : prepared);
                return prepared.answer();
            }
            case "!execute", "!again", "!cursor" -> {
                List<String> values =
                        new ArrayList<>(List.of((rest + " 1 1").strip().split(" ")));
                values = values.subList(0, statement.parameters());
                if (withLongData.remove(statement) != null) {
                    values.set(0, null);
                    words[0] = "!execute";
                }
                client.execute(statement, words[0].equals("!cursor"), !words[0].equals("!again"), values);
                return client.results(true);
            }
            case "!fetch" -> {
                client.command(
                        MyProtocol.COM_STMT_FETCH,
                        out -> out.writeIntLE(statement.id()).writeIntLE(Integer.parseInt(rest)));
                return client.rows();
            }
            case "!data" -> {
                if (statement.parameters() > 0) {
                    withLongData.put(statement, true);
                    client.command(
                            MyProtocol.COM_STMT_SEND_LONG_DATA,
                            out -> MyWriter.text(out.writeIntLE(statement.id()).writeShort(0), rest));
                }
                return List.of();
            }
            case "!close" -> {
                statements.remove(key);
                client.command(MyProtocol.COM_STMT_CLOSE, out -> out.writeIntLE(statement.id()));
                return List.of();
            }
            case "!fields" -> {
                client.command(MyProtocol.COM_FIELD_LIST, out -> MyWriter.terminated(out, words[1]));
                return List.of("fields " + client.rows().size());
            }
            case "!clear" -> {
                withLongData.remove(statement);
                client.command(MyProtocol.COM_STMT_RESET, out -> out.writeIntLE(statement.id()));
            }
            case "!use" -> client.command(MyProtocol.COM_INIT_DB, out -> MyWriter.text(out, words[1]));
            case "!multi" ->
                client.command(MyProtocol.COM_SET_OPTION, out -> out.writeShortLE(words[1].equals("on") ? 0 : 1));
            case "!ping" -> client.command(MyProtocol.COM_PING, out -> {});
            case "!reset" -> {
                statements.keySet().removeIf(name -> name.startsWith(Integer.toString(number)));
                client.command(MyProtocol.COM_RESET_CONNECTION, out -> {});
            }
            default -> throw new IllegalArgumentException(message);
        }
        return client.results(false);
    }

    /** Each client resets first, so that its locks are gone before the next history begins. */
    @Override
    public void close() throws IOException {
        for (Map.Entry<Integer, MyClient> client : clients.entrySet()) {
            send(client.getKey(), "!reset");
            client.getValue().close();
        }
    }
}
