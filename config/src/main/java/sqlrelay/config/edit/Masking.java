package sqlrelay.config.edit;

import java.util.List;
import java.util.regex.Pattern;
import sqlrelay.config.AllSettings;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Setting;
import sqlrelay.config.xml.XmlElement;

/** A document's text as it may be shown. */
public final class Masking {
    /** Comments often hold a retired connect string or login. */
    private static final Pattern SECRET_IN_COMMENT =
            Pattern.compile("(?i)((pass|pwd|secret|token|key)\\w{0,20}\\s{0,9}[=:]|://(?=[^\\s@]{1,300}@)).*");

    private final String text;
    private final StringBuilder shown = new StringBuilder();
    private int done;

    private Masking(String text) {
        this.text = text;
    }

    /** The document's lines, one for one, with secrets masked. */
    public static List<String> lines(ConfigDocument document) {
        Masking masking = new Masking(document.text());
        masking.visit(document.xml().root());
        masking.copyUpTo(document.text().length());
        return masking.shown.toString().lines().toList();
    }

    private void visit(XmlElement element) {
        for (XmlElement.Attribute attribute : element.attributes()) {
            copyUpTo(attribute.start());
            shown.append(text, attribute.start(), attribute.valueStart());
            String written = text.substring(attribute.valueStart(), attribute.valueEnd());
            String masked = masked(attribute);
            shown.append(
                    masked.equals(attribute.value())
                            ? written
                            : masked.replaceAll("[\r\n]", " ") + "\n".repeat(written.split("\r\n?|\n", -1).length - 1));
            done = attribute.valueEnd();
        }
        element.children().forEach(this::visit);
    }

    private static String masked(XmlElement.Attribute attribute) {
        for (Setting<?> setting : AllSettings.list()) {
            if (setting.isSpelled(attribute.name())) {
                return SettingField.masked(setting, attribute.value());
            }
        }
        return ConnectString.masked(attribute.name(), attribute.value());
    }

    private void copyUpTo(int offset) {
        shown.append(SECRET_IN_COMMENT.matcher(text.substring(done, offset)).replaceAll("$1" + ConnectString.MASK));
        done = offset;
    }
}
