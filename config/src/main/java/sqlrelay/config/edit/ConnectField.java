package sqlrelay.config.edit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import sqlrelay.config.ConnectKey;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.config.SettingType;
import sqlrelay.config.Settings;
import sqlrelay.config.StoredPassword;

/** One key of a connection's connect string. */
public record ConnectField(Node node, ConnectString string, ConnectKey key) implements Field {
    /** The keys of the instance's database, then any others that are written. None while the string is malformed. */
    static List<ConnectField> of(Node connection) {
        ConnectString string;
        try {
            string = ConnectString.parse(connection.written(Settings.STRING).orElse(""));
        } catch (IllegalArgumentException e) {
            return List.of();
        }
        Dbase dbase = dbaseOf(connection);
        List<ConnectField> fields = new ArrayList<>();
        for (ConnectKey key : ConnectKey.of(dbase)) {
            ConnectField field = new ConnectField(connection, string, key);
            if (key.hasEffect() || field.written().isPresent()) {
                fields.add(field);
            }
        }
        for (String name : string.asMap().keySet()) {
            if (ConnectKey.find(dbase, name).isEmpty()) {
                fields.add(new ConnectField(connection, string, otherKey(name, dbase)));
            }
        }
        return fields;
    }

    /** A key that is not yet written, if the database takes any key at all, as JDBC drivers do. */
    static Optional<Field> extra(Node connection, String name) {
        return of(connection).stream()
                .findFirst()
                .filter(any -> dbaseOf(connection) == Dbase.JDBC && name.matches("[\\w.-]+"))
                .map(any -> new ConnectField(connection, any.string, otherKey(name, Dbase.JDBC)));
    }

    private static ConnectKey otherKey(String name, Dbase dbase) {
        String help = dbase == Dbase.JDBC ? "Passed to the JDBC driver." : "Not a key for " + dbase + "; ignored.";
        return new ConnectKey(List.of(name), SettingType.TEXT, help, Set.of());
    }

    private static Dbase dbaseOf(Node connection) {
        try {
            return connection
                    .instance()
                    .written(Settings.DBASE)
                    .map(Settings.DBASE.type()::parse)
                    .orElse(Settings.DBASE.defaultValue());
        } catch (IllegalArgumentException e) {
            return Dbase.JDBC; // The way forward for every database that has no back end.
        }
    }

    @Override
    public String name() {
        return key.name();
    }

    @Override
    public String help() {
        return key.hasEffect() ? key.help() : "Only the original's drivers use this key.";
    }

    @Override
    public SettingType<?> type() {
        return key.type();
    }

    @Override
    public boolean isCommon() {
        return key.isCommon(dbaseOf(node));
    }

    @Override
    public boolean isSecret() {
        return ConnectString.isSecret(name());
    }

    @Override
    public Optional<String> written() {
        return string.get(spelling());
    }

    @Override
    public Optional<String> shown() {
        return written().map(value -> StoredPassword.namesFile(value) ? value : ConnectString.masked(name(), value));
    }

    @Override
    public ConfigDocument write(ConfigDocument document, String value) {
        ConnectString changed = value.isEmpty() ? string.without(spelling()) : string.with(spelling(), value);
        ConfigDocument edited = document;
        if (!value.isEmpty() && name().equals("passwordenv")) {
            changed = changed.without("password");
        } else if (!value.isEmpty() && name().equals("password")) {
            changed = changed.without("passwordenv");
            // The new password is in the clear, so it must not be deciphered as the old one was.
            edited = StoredPassword.namesFile(value) ? edited : edited.unset(node, Settings.CONNECTION_ENCRYPTION);
        }
        return changed.equals(string) ? document : edited.set(node, Settings.STRING, changed.render());
    }

    private String spelling() {
        return string.asMap().keySet().stream()
                .filter(key::isSpelled)
                .reduce((first, last) -> last)
                .orElse(name());
    }
}
