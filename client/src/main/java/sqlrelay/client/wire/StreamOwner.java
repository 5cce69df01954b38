package sqlrelay.client.wire;

import java.io.IOException;
import sqlrelay.core.RelayError;

/** Whoever must clean up when a stream fails, and knows how to explain it. */
public interface StreamOwner {
    RelayError failed(IOException cause);
}
