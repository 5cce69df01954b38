package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.config.Dbase;
import sqlrelay.config.Elements;
import sqlrelay.config.Protocol;
import sqlrelay.config.Setting;
import sqlrelay.config.Settings;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConnectField;
import sqlrelay.config.edit.Field;
import sqlrelay.config.edit.Node;
import sqlrelay.config.edit.SettingField;

/** One step of the wizard. */
record Question(String topic, Field field, String suggested, boolean needsAnswer) {
    private static final Map<String, Integer> USUAL_PORTS =
            Map.of(Protocol.POSTGRESQL.toString(), 6432, Protocol.MYSQL.toString(), 6033);

    /** A new instance, with the one listener, user and connection that the wizard fills in. */
    static ConfigDocument.Added newInstance(ConfigDocument document) {
        ConfigDocument.Added instance = document.add(document.root(), Elements.INSTANCE);
        ConfigDocument edited = instance.document();
        for (var kind : List.of(Elements.LISTENER, Elements.USER, Elements.CONNECTION)) {
            edited = edited.add(instance.node(), kind).document();
        }
        return new ConfigDocument.Added(edited, instance.node());
    }

    /** The fewest questions that make a new element work. Later ones depend on the answers so far. */
    static List<Question> about(Node node) {
        List<Question> questions = new ArrayList<>();
        if (node.kind().equals(Elements.INSTANCE)) {
            questions.add(ask("Name the pool", node, Settings.ID, node.index() == 0 ? "main" : ""));
            questions.add(ask("Choose the kind of database", node, Settings.DBASE, Dbase.POSTGRESQL.toString()));
            Stream.of(Elements.CONNECTION, Elements.LISTENER, Elements.USER)
                    .forEach(kind -> questions.addAll(about(node.children(kind).get(0))));
        } else if (node.kind().equals(Elements.CONNECTION)) {
            Field.of(node).stream()
                    .filter(field -> field instanceof ConnectField && field.isCommon())
                    .forEach(field -> questions.add(new Question(
                            "Tell the relay how to reach the database",
                            field,
                            field.name().equals("host") ? "localhost" : "",
                            field.name().matches("db|url"))));
        } else if (node.kind().equals(Elements.LISTENER)) {
            String topic = "Choose how clients connect to the relay";
            questions.add(
                    ask(topic, node, Settings.PROTOCOL, likelyProtocol(node).toString()));
            questions.add(ask(topic, node, Settings.PORT, unusedPort(node)));
        } else if (node.kind().settings().contains(Settings.USER)) {
            String topic = "Make a login to the relay";
            questions.add(ask(topic, node, Settings.USER, ""));
            questions.add(ask(topic + "; only its hash is stored", node, Settings.PASSWORD, ""));
        } else {
            Field.of(node).stream().filter(Field::isCommon).forEach(field -> questions.add(describe(node, field)));
        }
        return questions;
    }

    private static Question ask(String topic, Node node, Setting<?> setting, String suggested) {
        return new Question(topic, new SettingField(node, setting), suggested, true);
    }

    /** A setting that has a default, or that another can stand in for, may be passed over. */
    private static Question describe(Node node, Field field) {
        boolean needed = node.kind().holdsText() || field.fault("").isPresent();
        boolean suggests = needed || !field.type().choices().isEmpty();
        return new Question("Describe the " + node.kindName(), field, suggests ? field.fallback() : "", needed);
    }

    private static Protocol likelyProtocol(Node listener) {
        boolean mysql = listener.instance().written(Settings.DBASE).equals(Optional.of(Dbase.MYSQL.toString()));
        return mysql ? Protocol.MYSQL : Protocol.POSTGRESQL;
    }

    private static String unusedPort(Node listener) {
        Set<String> used = listener.instance().parent().orElseThrow().children().stream()
                .flatMap(instance -> Stream.concat(Stream.of(instance), instance.children(Elements.LISTENER).stream()))
                .flatMap(node -> node.written(Settings.PORT).stream())
                .collect(Collectors.toSet());
        int port = USUAL_PORTS.getOrDefault(listener.name(), Settings.PORT.defaultValue());
        while (used.contains(Integer.toString(port))) {
            port++;
        }
        return Integer.toString(port);
    }
}
