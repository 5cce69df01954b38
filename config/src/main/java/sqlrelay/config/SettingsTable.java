package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;

/** One feature's part of the settings. {@link AllSettings} lists the parts. */
final class SettingsTable {
    private final List<Setting<?>> settings = new ArrayList<>();

    <T> Setting<T> add(Element element, String name, SettingType<T> type, String defaultText, String help) {
        Setting<T> setting = new Setting<>(element, name, type, defaultText, help);
        settings.add(setting);
        return setting;
    }

    List<Setting<?>> settings() {
        return settings;
    }

    <T> Setting<T> instance(String name, SettingType<T> type, String defaultText, String help) {
        return add(Elements.INSTANCE, name, type, defaultText, help);
    }

    /** One that an instance may set for all its listeners. */
    <T> Setting<T> listener(String name, SettingType<T> type, String defaultText, String help) {
        return add(Elements.LISTENER, name, type, defaultText, help).inherited();
    }
}
