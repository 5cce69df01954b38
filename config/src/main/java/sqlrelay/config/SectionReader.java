package sqlrelay.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import sqlrelay.config.Element.Unsupported;
import sqlrelay.config.Problem.Severity;
import sqlrelay.config.xml.XmlDocument;
import sqlrelay.config.xml.XmlElement;

/** Reads XML elements into sections, checking them against the settings table and nothing else. */
record SectionReader(XmlDocument document, String file, Path folder, Problems problems) {
    private static final List<Element> MODULES = List.of(Elements.TRANSLATION, Elements.FILTER, Elements.SCHEDULE);

    Section read(Element kind, XmlElement xml) {
        Map<Setting<?>, Object> values = new HashMap<>();
        Map<Setting<?>, Place> places = new HashMap<>();
        for (XmlElement.Attribute attribute : xml.attributes()) {
            Place place = place(attribute.start());
            Optional<Setting<?>> known = kind.setting(attribute.name());
            if (known.isEmpty()) {
                reportUnknown(kind, attribute.name(), place);
            } else if (!isUnset(known.get(), attribute.value())) {
                Setting<?> setting = known.get();
                if (places.put(setting, place) != null) {
                    problems.error(place, setting + " is given twice, in two spellings; keep one");
                }
                parse(setting, attribute.value(), place).ifPresent(value -> values.put(setting, value));
            }
        }
        for (Setting<?> setting : kind.settings()) {
            if (setting.isRequired() && !places.containsKey(setting)) {
                problems.error(place(xml.start()), "<%s> needs %s=\"...\"".formatted(kind.name(), setting));
            }
        }
        List<Section> children = new ArrayList<>();
        for (Outline.Known child : childrenOf(kind, xml)) {
            children.add(read(child.kind(), child.xml()));
        }
        return new Section(kind, values, children, kind.holdsText() ? xml.text() : "", place(xml.start()), places);
    }

    /** The children that the relay acts on; the others are reported. */
    List<Outline.Known> childrenOf(Element kind, XmlElement xml) {
        Outline outline = Outline.of(kind, xml);
        outline.unknown().forEach(this::reportUnknown);
        List<Outline.Known> supported = new ArrayList<>();
        for (Outline.Known child : outline.known()) {
            Optional<Unsupported> unsupported = child.kind().unsupported();
            if (MODULES.contains(child.kind()) && isDisabled(child.xml())) {
                continue; // It may be a module that only the original has.
            }
            if (unsupported.isEmpty()) {
                supported.add(child);
            } else if (!isDisabled(child.xml())) {
                report(
                        unsupported.get(),
                        "<" + child.xml().name() + ">",
                        place(child.xml().start()));
            }
        }
        return supported;
    }

    Place place(int offset) {
        return new Place(file, document.line(offset), document.column(offset));
    }

    /** The original's samples write {@code socket=""} for "none". An empty password is still a password. */
    private static boolean isUnset(Setting<?> setting, String text) {
        boolean emptyList = setting.type().equals(SettingType.LIST)
                && SettingType.LIST.parse(text).isEmpty();
        if (setting.element().equals(Elements.PATTERN) && setting.type().equals(SettingType.TEXT)) {
            return text.isEmpty();
        }
        return emptyList || (text.isBlank() && !setting.equals(Settings.PASSWORD));
    }

    private static boolean isDisabled(XmlElement module) {
        return module.attribute("enabled")
                .filter(enabled -> SettingType.isNo(enabled.value()))
                .isPresent();
    }

    private Optional<Object> parse(Setting<?> setting, String text, Place place) {
        try {
            Object value = setting.type().parse(text);
            if (!value.equals(setting.defaultValue())) {
                setting.unsupported().ifPresent(unsupported -> report(unsupported, setting.name(), place));
            }
            return Optional.of(
                    setting.type().equals(SettingType.PATH)
                            ? folder.resolve(value.toString()).toString()
                            : value);
        } catch (IllegalArgumentException e) {
            String shown = setting.isSecret() ? "not valid" : Names.quoted(text);
            problems.error(place, setting + " is " + shown + "; " + e.getMessage());
            return Optional.empty();
        }
    }

    private void report(Unsupported unsupported, String what, Place place) {
        String verdict = unsupported.severity() == Severity.ERROR
                ? " is not implemented, and the relay will not run as if it were; remove it, and "
                : " has no effect: ";
        problems.add(unsupported.severity(), place, what + verdict + unsupported.reason());
    }

    private void reportUnknown(Element kind, String attribute, Place place) {
        if (attribute.startsWith("xmlns") || attribute.startsWith("xsi:")) {
            return;
        }
        List<String> names = kind.settings().stream().map(Setting::name).toList();
        String advice = AllSettings.list().stream()
                .filter(setting -> setting.isSpelled(attribute))
                .findFirst()
                .map(setting -> "; it belongs on <" + setting.element().name() + ">")
                .orElseGet(() -> Names.suggestion(attribute, names));
        if (Names.nearest(attribute, FirewallSettings.RESTRICTING).isPresent()) {
            problems.error(
                    place,
                    "%s is no attribute of <%s>, and seems meant to restrict a user%s"
                            .formatted(attribute, kind.name(), advice));
            return;
        }
        problems.warning(place, "unknown attribute %s of <%s> is ignored%s".formatted(attribute, kind.name(), advice));
    }

    private void reportUnknown(Outline.Unknown unknown) {
        String name = unknown.xml().name();
        Place place = place(unknown.xml().start());
        Optional<String> meant = Names.nearest(name, unknown.expected());
        // A misspelt or misplaced <users> or <filters> would otherwise quietly change who may do what.
        boolean guardsAccess = meant.orElse(name)
                .matches("(user|auth|authentication|filter|schedule|rule|allow|deny|restriction|router)s?");
        String advice = meant.map(tag -> "; did you mean <" + tag + ">?").orElse("");
        if (guardsAccess) {
            problems.error(place, "<" + name + "> is not expected here, and seems meant to control access" + advice);
        } else {
            problems.warning(place, "unknown element <" + name + "> is ignored" + advice);
        }
    }
}
