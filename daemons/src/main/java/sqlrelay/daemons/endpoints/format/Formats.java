package sqlrelay.daemons.endpoints.format;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Place;

/** The formats of one endpoints file, by their names in any case. The built-in ones are templates too. */
public final class Formats {
    private static final List<Format> BUILT_IN =
            List.of(Format.RAW, builtIn("JSON", """
                    Format JSON = '$scan$\\n'
                    Scan scan = '[\\n $row$,\\n ... \\n]'
                    Row row = ' { $item$ , ... }'
                    Record item = '$name/Qj$:$value/qj$' or '$name/Qj$:null'
                    """), builtIn("XML", """
                    Format XML = '$scan$\\n'
                    Scan scan = '<NDBScan>\\n$row$\\n...\\n</NDBScan>'
                    Row row = ' <NDBTuple> $attr$ \\n  ...  </NDBTuple>'
                    Record attr = '<Attr name=$name/Qx$ value=$value/Qx$ />' or '<Attr name=$name/Qx$ isNull="1" />'
                    """), builtIn("CSV", """
                    Format CSV = '$row$'
                    Header names = '$title$,...\\n'
                    Row row = '$cell$,...\\n'
                    Record title = '$name/c$'
                    Record cell = '$value/c$'
                    """));

    private final Map<String, Format> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Formats() {
        BUILT_IN.forEach(format -> byName.put(format.name(), format));
    }

    public @Nullable Format find(String name) {
        return byName.get(name);
    }

    public Format json() {
        return requireNonNull(find("JSON"));
    }

    public Collection<String> names() {
        return byName.keySet();
    }

    /** False if the name belongs to a format that can't be replaced. */
    public boolean define(Format format) {
        Format old = find(format.name());
        if (old != null && (old.isRaw() || !old.isBuiltIn())) {
            return false;
        }
        byName.put(format.name(), format);
        return true;
    }

    private static Format builtIn(String name, String source) {
        Place place = new Place(name, 0, 0);
        FormatReader reader = new FormatReader(name, place, (where, problem) -> {
            throw new IllegalStateException(problem);
        });
        source.lines().forEach(line -> reader.add(line, place));
        return reader.finish(true);
    }
}
