package sqlrelay.daemons.log;

import ch.qos.logback.core.rolling.RollingPolicyBase;
import java.io.File;

/** Renames FILE to FILE.1, that to FILE.2 and so on. Logback's own would read a % or bracket in the path as syntax. */
final class NumberedRotation extends RollingPolicyBase {
    private static final int OLD_FILES = 5;

    @Override
    public String getActiveFileName() {
        return getParentsRawFileProperty();
    }

    @Override
    public void rollover() {
        String name = getActiveFileName();
        for (int number = OLD_FILES; number > 0; number--) {
            new File(number == 1 ? name : name + "." + (number - 1)).renameTo(new File(name + "." + number));
        }
    }
}
