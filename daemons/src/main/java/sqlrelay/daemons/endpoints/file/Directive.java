package sqlrelay.daemons.endpoints.file;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import sqlrelay.config.Place;

/** One line in Apache's style: a name and its arguments, which may be quoted. */
record Directive(Place place, String name, List<String> arguments) {
    static final int MANY = Integer.MAX_VALUE;

    static Directive parse(String line, Place place) {
        List<String> words = new ArrayList<>();
        int at = 0;
        while (at < line.length() && line.charAt(at) != '#') {
            char first = line.charAt(at);
            if (Source.isBlank(first)) {
                at++;
            } else if (first == '"' || first == '\'') {
                int close = line.indexOf(first, at + 1);
                if (close < 0) {
                    throw new Source.Fault(place, "a quote is not closed");
                }
                words.add(line.substring(at + 1, close));
                at = close + 1;
            } else {
                int start = at;
                while (at < line.length() && !Source.isBlank(line.charAt(at))) {
                    at++;
                }
                words.add(line.substring(start, at));
            }
        }
        if (words.isEmpty()) {
            throw new Source.Fault(place, "expected a directive");
        }
        return new Directive(place, words.get(0), List.copyOf(words.subList(1, words.size())));
    }

    String key() {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The arguments, if there are that many and none is empty. */
    List<String> expect(int least, int most, String usage) {
        if (arguments.size() < least || arguments.size() > most || arguments.contains("")) {
            throw misuse(usage);
        }
        return arguments;
    }

    String only(String usage) {
        return expect(1, 1, usage).get(0);
    }

    boolean flag() {
        return switch (only("On|Off").toLowerCase(Locale.ROOT)) {
            case "on", "1" -> true;
            case "off", "0" -> false;
            default -> throw misuse("On|Off");
        };
    }

    int number(int least) {
        String usage = "N, a whole number from " + least + " to 999999999";
        String text = only(usage);
        if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) < least) {
            throw misuse(usage);
        }
        return Integer.parseInt(text);
    }

    Source.Fault misuse(String usage) {
        return fault("expected " + name + " " + usage);
    }

    Source.Fault fault(String message) {
        return new Source.Fault(place, message);
    }
}
