package sqlrelay.daemons.endpoints.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.Names;
import sqlrelay.config.Place;
import sqlrelay.config.Problem;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Limits;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.Site;
import sqlrelay.daemons.endpoints.format.FormatReader;
import sqlrelay.daemons.endpoints.format.Formats;

/** Reads an endpoints file, and finds all of its problems in one pass. It asks no database. */
public final class EndpointsFile {
    private static final Map<String, String> NEEDLESS = Map.of(
            "ndb-connectstring", "the instance's connections say where the database is",
            "ndb-force-restart", "DDL needs no restart",
            "loadmodule", "there are no modules to load",
            "addmodule", "there are no modules to load",
            "authtype", "logins are always Basic",
            "authname", "the realm is always sqlrelay");

    /** A file's site is fit for use only if it has no errors. */
    public record Result(Site site, List<Problem> problems) {
        public List<Problem> errors() {
            return problems.stream()
                    .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                    .toList();
        }

        public Site orThrow() {
            if (errors().isEmpty()) {
                return site;
            }
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    errors().stream().map(Problem::toString).collect(Collectors.joining("\n")));
        }
    }

    private final Source source;
    private final Database database;
    private final List<Section> sections = new ArrayList<>();
    private final Formats formats = new Formats();
    private final Map<Limit, Integer> limits = new EnumMap<>(Limit.class);
    private @Nullable Section open;

    private EndpointsFile(Source source, Database database) {
        this.source = source;
        this.database = database;
    }

    public static Result load(Path file, Database database) {
        try {
            String text = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(ConfigFiles.read(file)))
                    .toString();
            if (text.indexOf('\0') >= 0) {
                throw new CharacterCodingException(); // UTF-16 without a mark.
            }
            return parse(file.toString(), text, database);
        } catch (IOException unreadable) {
            Source empty = new Source(file.toString(), "");
            empty.error(
                    new Place(file.toString(), 0, 0), "can't read the endpoints: " + ConfigFiles.reason(unreadable));
            return new EndpointsFile(empty, database).read();
        }
    }

    public static Result parse(String fileName, String text, Database database) {
        return new EndpointsFile(new Source(fileName, text), database).read();
    }

    static List<String> segments(String path) {
        return Stream.of(path.split("/", -1)).filter(part -> !part.isEmpty()).toList();
    }

    private Result read() {
        while (source.skipBlanks()) {
            try {
                readItem();
            } catch (Source.Fault fault) {
                source.error(fault.place, String.valueOf(fault.getMessage()));
            }
        }
        requireClosed();
        Site site = new Site(Inheritance.resolve(source, sections, formats, database), formats, new Limits(limits));
        return new Result(
                site,
                source.problems().stream()
                        .distinct()
                        .sorted(Comparator.comparingInt(
                                problem -> problem.place().line()))
                        .toList());
    }

    private void readItem() {
        Place place = source.place();
        String word = source.peekWord();
        if (source.isAt("/*")) {
            Nsql.skipComments(source);
        } else if (source.isAt("<")) {
            readTag(source.takeLine(), place);
        } else if (Nsql.startsWith(word)) {
            Nsql.read(source, sectionFor(word, place));
        } else if (word.equalsIgnoreCase(SqlDirective.NAME)) {
            SqlDirective.read(source, sectionFor(word, place), database);
        } else {
            apply(Directive.parse(source.takeLine(), place));
        }
    }

    /** Outside a location the directive is still read, so that its further lines give no errors of their own. */
    private Section sectionFor(String directive, Place place) {
        if (open != null) {
            return open;
        }
        source.error(place, directive + " belongs inside a <Location>");
        return new Section(source, place, List.of());
    }

    private void apply(Directive line) {
        BiConsumer<Section, Directive> action = Directives.BY_KEY.get(line.key());
        Limit limit = Stream.of(Limit.values())
                .filter(each -> each.toString().equalsIgnoreCase(line.name()))
                .findFirst()
                .orElse(null);
        if (action != null) {
            action.accept(sectionFor(line.name(), line.place()), line);
        } else if (limit != null && open != null) {
            throw line.fault(limit + " applies to the whole file, so it belongs outside any <Location>");
        } else if (limit != null) {
            limits.put(limit, line.number(limit.least()));
        } else if (NEEDLESS.containsKey(line.key())) {
            source.warning(line.place(), line.name() + " has no effect: " + NEEDLESS.get(line.key()));
        } else {
            // Not a warning, because it may be one of Apache's that keeps somebody out.
            throw line.fault(
                    "there is no directive " + line.name() + Names.suggestion(line.name(), Directives.BY_KEY.keySet()));
        }
    }

    private void readTag(String text, Place place) {
        int close = text.indexOf('>');
        if (close < 0 || !text.substring(close + 1).matches("(?s)\\h*+(#.*)?")) {
            throw new Source.Fault(place, "a section's tag stands on a line of its own, and ends with >");
        }
        Directive tag = Directive.parse(text.substring(1, close), place);
        switch (tag.key()) {
            case "location" -> openLocation(tag);
            case "/location" -> {
                if (open == null) {
                    throw tag.fault("no <Location> is open");
                }
                open = null;
            }
            case "resultformat" -> readFormat(tag);
            case "ifmodule" -> {
                if (!tag.only("mod_ndb.c").matches("(mod_)?ndb.*")) {
                    throw tag.fault("the only module here is mod_ndb.c");
                }
            }
            case "/ifmodule" -> {}
            default -> throw tag.fault("<" + tag.name() + "> is not supported; use <Location> and <ResultFormat>");
        }
    }

    private void openLocation(Directive tag) {
        requireClosed();
        String path = String.join(" ", tag.arguments());
        open = new Section(source, tag.place(), segments(path));
        sections.add(open);
        if (tag.arguments().size() != 1 || !path.matches("/[^*?\\[]*")) {
            throw tag.misuse("with a path that starts with / and has no wildcards");
        }
    }

    private void requireClosed() {
        if (open != null) {
            source.error(open.place, "this <Location> is not closed");
            open = null;
        }
    }

    private void readFormat(Directive tag) {
        requireClosed();
        String name = String.join(" ", tag.arguments());
        FormatReader reader = new FormatReader(name, tag.place(), source::error);
        while (source.skipBlanks() && !source.isAt("<")) {
            Place place = source.place();
            reader.add(source.takeLine(), place);
        }
        boolean isNew = formats.define(reader.finish(false));
        if (!source.isAt("</ResultFormat")) {
            throw tag.fault("this <ResultFormat> is not closed");
        }
        source.takeLine();
        if (!isNew) {
            throw tag.fault("there is a format " + tag.only("\"NAME\"") + " already");
        }
        tag.only("\"NAME\"");
    }
}
