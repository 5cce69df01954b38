package sqlrelay.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One element of the file with its attributes parsed. Two are equal when they say the same, wherever they stand. */
public final class Section {
    private final Element element;
    private final Map<Setting<?>, Object> values;
    private final List<Section> children;
    private final String text;
    private final Place place;
    private final Map<Setting<?>, Place> places;

    Section(
            Element element,
            Map<Setting<?>, Object> values,
            List<Section> children,
            String text,
            Place place,
            Map<Setting<?>, Place> places) {
        this.element = element;
        this.values = Map.copyOf(values);
        this.children = List.copyOf(children);
        this.text = text;
        this.place = place;
        this.places = Map.copyOf(places);
    }

    static Section empty(Element element, Place place) {
        return new Section(element, Map.of(), List.of(), "", place, Map.of());
    }

    /** The value written, or else the default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElse(setting.defaultValue());
    }

    /** The value written, if any. */
    @SuppressWarnings("unchecked") // Each value was made by its own setting's type.
    public <T> Optional<T> find(Setting<T> setting) {
        if (!element.takes(setting)) {
            throw new IllegalArgumentException(setting + " is a setting of " + setting.element() + ", not " + element);
        }
        return Optional.ofNullable((T) values.get(setting));
    }

    public List<Section> children(Element kind) {
        return children.stream().filter(child -> child.element.equals(kind)).toList();
    }

    /** Of all kinds, in the order of the file. */
    List<Section> children() {
        return children;
    }

    boolean is(Element kind) {
        return element.equals(kind);
    }

    public String text() {
        return text;
    }

    public Place place() {
        return place;
    }

    /** Where the setting is written, or else where the element is. */
    public Place place(Setting<?> setting) {
        return places.getOrDefault(setting, place);
    }

    /** Whether the file gives the setting a value that could not be read, which has been reported. */
    boolean isFaulty(Setting<?> setting) {
        return places.containsKey(setting) && !values.containsKey(setting);
    }

    <T> Section with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        changed.put(setting, value);
        return new Section(element, changed, children, text, place, places);
    }

    /** This section, with the inherited settings that it lacks taken from its parent. */
    Section inheritingFrom(Section parent) {
        Map<Setting<?>, Object> merged = new HashMap<>(values);
        Map<Setting<?>, Place> mergedPlaces = new HashMap<>(places);
        parent.values.forEach((setting, value) -> {
            if (setting.element().equals(element) && merged.putIfAbsent(setting, value) == null) {
                mergedPlaces.putIfAbsent(setting, parent.place(setting));
            }
        });
        return new Section(element, merged, children, text, place, mergedPlaces);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Section that
                && element.equals(that.element)
                && values.equals(that.values)
                && children.equals(that.children)
                && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return Objects.hash(element, values, children, text);
    }

    @Override
    public String toString() {
        return element.name() + " at " + place;
    }
}
