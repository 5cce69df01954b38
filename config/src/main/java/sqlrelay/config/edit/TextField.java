package sqlrelay.config.edit;

import java.util.Optional;
import sqlrelay.config.SettingType;

/** The text between an element's tags. */
record TextField(Node node) implements Field {
    @Override
    public String name() {
        return "text";
    }

    @Override
    public String help() {
        return node.kind().help();
    }

    @Override
    public SettingType<?> type() {
        return SettingType.TEXT;
    }

    @Override
    public boolean isCommon() {
        return true;
    }

    @Override
    public Optional<String> written() {
        return Optional.of(node.xml().text()).filter(text -> !text.isEmpty());
    }

    @Override
    public ConfigDocument write(ConfigDocument document, String value) {
        return document.setText(node, value);
    }
}
