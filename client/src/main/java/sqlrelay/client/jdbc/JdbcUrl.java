package sqlrelay.client.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Dialect;
import sqlrelay.client.Texts;
import sqlrelay.client.TlsSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** {@code jdbc:sqlrelay://[user[:password]@]host[:port][/][?key=value&...]}, whose settings override the properties. */
final class JdbcUrl {
    static final String PREFIX = "jdbc:sqlrelay:";
    static final List<String> KEYS = List.of("""
            user password socket dialect allowClearPassword connectTimeout responseTimeout loginTimeout tries retryTime
            clientInfo tls tlsValidate tlsCa tlsCert tlsKey tlsPassword tlsVersion tlsCiphers tlsDepth""".split("\\s"));

    private static final Pattern FORM = Pattern.compile(PREFIX
            + "//(?:(?<user>[^:@/?]*)(?::(?<password>[^@/?]*))?@)?"
            + "(?<host>\\[[^\\]]*]|[^:@/?]*)(?::(?<port>\\d{1,5}))?/?(?:\\?(?<query>.*))?");

    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final String host;
    private final int port;

    /** Errors leave the URL out, since it may hold a password. */
    JdbcUrl(String url, @Nullable Properties properties) throws SQLException {
        Matcher parts = FORM.matcher(url);
        if (!parts.matches()) {
            throw malformed("it is not of the form jdbc:sqlrelay://host:port?key=value");
        }
        host = parts.group("host");
        port = parts.group("port") == null ? ConnectionSettings.DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        if (properties != null) {
            // Tools add properties of their own, so only the URL's keys are checked.
            properties.forEach((key, value) -> values.put(key.toString(), value.toString()));
            properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        }
        put("user", parts.group("user"));
        put("password", parts.group("password"));
        for (String pair : Objects.toString(parts.group("query"), "").split("&", -1)) {
            String[] keyAndValue = pair.split("=", 2);
            if (keyAndValue.length == 2 && KEYS.stream().anyMatch(keyAndValue[0]::equalsIgnoreCase)) {
                put(keyAndValue[0], keyAndValue[1]);
            } else if (!pair.isEmpty()) {
                String setting = keyAndValue.length == 2 ? "\"" + keyAndValue[0] + "\"" : "without a value";
                throw malformed("it has an unknown setting " + setting + "; the settings are " + KEYS);
            }
        }
    }

    String withoutSecrets() {
        return PREFIX + "//" + host + ":" + port;
    }

    Duration loginTimeout() {
        return seconds("loginTimeout", Duration.ofSeconds(DriverManager.getLoginTimeout()));
    }

    ConnectionSettings settings() {
        ConnectionSettings settings = new ConnectionSettings()
                .address(host, port)
                .socket(text("socket"))
                .login(text("user"), text("password"))
                .dialect(Dialect.named(values.getOrDefault("dialect", "extended")))
                .allowClearPassword(flag("allowClearPassword", false))
                .retry((int) number("tries", 1), seconds("retryTime", Duration.ofSeconds(1)))
                .setClientInfo(text("clientInfo"));
        settings.setConnectTimeout(seconds("connectTimeout", settings.getConnectTimeout()));
        settings.setResponseTimeout(seconds("responseTimeout", settings.getResponseTimeout()));
        boolean hasTlsSetting = KEYS.stream().anyMatch(key -> key.startsWith("tls") && values.containsKey(key));
        return flag("tls", hasTlsSetting) ? settings.enableTls(tls()) : settings;
    }

    private TlsSettings tls() {
        TlsSettings tls = new TlsSettings()
                .password(text("tlsPassword"))
                .version(text("tlsVersion"))
                .ciphers(text("tlsCiphers"));
        ifSet("tlsValidate", name -> tls.validation(TlsSettings.Validation.named(name)));
        ifSet("tlsCa", file -> tls.authority(Path.of(file)));
        ifSet("tlsCert", file -> tls.certificate(Path.of(file)));
        ifSet("tlsKey", file -> tls.key(Path.of(file)));
        ifSet("tlsDepth", depth -> tls.depth((int) number("tlsDepth", 0)));
        return tls;
    }

    private void ifSet(String key, Consumer<String> action) {
        if (!text(key).isEmpty()) {
            action.accept(text(key));
        }
    }

    private String text(String key) {
        return values.getOrDefault(key, "");
    }

    private boolean flag(String key, boolean fallback) {
        return read(key, fallback, Texts::toBoolean, "true or false");
    }

    private double number(String key, double fallback) {
        return read(key, fallback, Texts::toDouble, "a number");
    }

    private Duration seconds(String key, Duration fallback) {
        return Duration.ofMillis(Math.round(number(key, fallback.toMillis() / 1000.0) * 1000));
    }

    private <T> T read(String key, T fallback, Function<String, T> parser, String expected) {
        try {
            return text(key).isEmpty() ? fallback : parser.apply(text(key));
        } catch (RelayError unreadable) {
            throw new RelayError(ErrorKind.CONFIGURATION, key + " is \"" + text(key) + "\"; expected " + expected);
        }
    }

    private void put(String key, @Nullable String encoded) throws SQLException {
        try {
            if (encoded != null) {
                values.put(key, URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
            }
        } catch (IllegalArgumentException badEscape) {
            throw malformed(key + " has a % without two hex digits; write %25 for the sign itself");
        }
    }

    private static SQLException malformed(String why) {
        return new SQLNonTransientConnectionException("the JDBC URL is wrong: " + why, "08001");
    }
}
