package sqlrelay.config;

/**
 * One database server.
 *
 * @param id unique within its instance
 * @param connectString with keys in today's spelling, and the password in the clear
 */
public record ServerConfig(String id, ConnectString connectString, int metric, Section section) {
    public <T> T get(Setting<T> setting) {
        return section.get(setting);
    }
}
