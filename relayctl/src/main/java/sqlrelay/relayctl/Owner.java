package sqlrelay.relayctl;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Root can reach every user's state, but must not start or signal anything on the word of another user's files. */
final class Owner {
    private Owner() {}

    static boolean owns(Path file) {
        try {
            return Files.getAttribute(file, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                    .equals((int) new UnixSystem().getUid());
        } catch (IOException e) {
            return false;
        }
    }
}
