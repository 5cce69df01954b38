package sqlrelay.config;

/** A position in a file, counted from 1. Line 0 means the file as a whole. */
public record Place(String file, int line, int column) {
    static Place of(String file) {
        return new Place(file, 0, 0);
    }

    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line + ":" + column;
    }
}
