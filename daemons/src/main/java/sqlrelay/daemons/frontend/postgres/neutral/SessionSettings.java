package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;

/** The PostgreSQL parameters that drivers set and read. The relay keeps them, since the database has none such. */
final class SessionSettings {
    static final String VERSION = "15.0";

    /** {@code accepted} is a pattern for the values that would be true of what the relay sends. */
    private record Parameter(String name, String initial, String accepted, boolean isReported) {}

    private final Map<String, Parameter> parameters = new HashMap<>();
    private final Map<String, String> defaults = new HashMap<>();
    private final Map<String, String> values = new LinkedHashMap<>();
    private final Client client;
    private final Replies replies;

    SessionSettings(Client client, Database database, Replies replies) {
        this.client = client;
        this.replies = replies;
        // Drivers that quote values themselves go by this, so a wrong answer would let SQL be injected.
        String conforming = database.rules().backslashEscapes() ? "off" : "on";
        for (Parameter parameter : List.of(
                new Parameter("server_version", VERSION, "", true),
                new Parameter("server_version_num", "150000", "", false),
                new Parameter("server_encoding", "UTF8", "", true),
                new Parameter("client_encoding", "UTF8", "utf-?8|unicode|sql_ascii", true),
                new Parameter("DateStyle", "ISO, MDY", "iso(, ?(mdy|dmy|ymd))?", true),
                new Parameter("IntervalStyle", "postgres", ".+", true),
                new Parameter("TimeZone", "UTC", ".+", true),
                new Parameter("integer_datetimes", "on", "", true),
                new Parameter("standard_conforming_strings", conforming, conforming, true),
                new Parameter("is_superuser", "off", "", true),
                new Parameter("session_authorization", client.identity().user(), "", true),
                new Parameter("in_hot_standby", "off", "", true),
                new Parameter("application_name", "", ".*", true),
                new Parameter("extra_float_digits", "1", "-?\\d+", false),
                new Parameter("bytea_output", "hex", "hex", false),
                new Parameter("client_min_messages", "notice", "\\w+", false),
                new Parameter("max_identifier_length", "63", "", false))) {
            parameters.put(Unquote.lowerCase(parameter.name()), parameter);
            values.put(parameter.name(), parameter.initial());
        }
    }

    /** Takes the start-up parameters, as raw text, and gives the values to report, likewise. */
    Map<String, String> start(Map<String, String> startup) {
        startup.forEach((name, value) -> {
            if (has(name)) {
                values.put(find(name).name(), checked(find(name), Utf8View.toText(value)));
            } else if (!name.equals("user") && !name.equals("database") && !value.isBlank()) {
                throw Errors.unsupported(
                        "start-up parameter \"" + Utf8View.toText(name) + "\" can't be applied to this database",
                        "Leave it out, and use the database's own SET statement.");
            }
        });
        defaults.putAll(values);
        client.setTimeZone(get("timezone"));
        Map<String, String> reported = new LinkedHashMap<>(values);
        reported.keySet().removeIf(name -> !find(name).isReported());
        reported.replaceAll((name, value) -> Utf8View.of(value));
        return reported;
    }

    boolean has(String name) {
        return parameters.containsKey(Unquote.lowerCase(name));
    }

    String get(String name) {
        return requireNonNull(values.get(find(name).name()));
    }

    void set(String name, String value) {
        change(find(name), checked(find(name), value));
    }

    void reset(String name) {
        change(find(name), requireNonNull(defaults.get(find(name).name())));
    }

    void resetAll() {
        parameters.keySet().forEach(this::reset);
    }

    private Parameter find(String name) {
        return requireNonNull(parameters.get(Unquote.lowerCase(name)));
    }

    private void change(Parameter parameter, String value) {
        if (!value.equals(values.put(parameter.name(), value)) && parameter.isReported()) {
            PgWriter.parameterStatus(replies.out(), parameter.name(), Utf8View.of(value));
            client.setLabel(get("application_name"));
            client.setTimeZone(get("timezone"));
        }
    }

    private static String checked(Parameter parameter, String value) {
        // asyncpg puts quotes around the encoding.
        String bare = parameter.name().equals("client_encoding") ? value.replace("'", "") : value;
        if (parameter.accepted().isEmpty()
                || value.indexOf('\0') >= 0
                || !bare.matches("(?is)" + parameter.accepted())) {
            throw Errors.unsupported(
                    "parameter \"%s\" can't be \"%s\" on this database".formatted(parameter.name(), value),
                    "Leave it as \"" + parameter.initial() + "\".");
        }
        boolean isFixed =
                parameter.name().equals("client_encoding") || parameter.name().equals("DateStyle");
        return isFixed ? parameter.initial() : value;
    }
}
