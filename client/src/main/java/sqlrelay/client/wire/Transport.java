package sqlrelay.client.wire;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A byte stream to the relay. One thread may write or close while another reads. */
public interface Transport extends Closeable {
    InputStream input() throws IOException;

    OutputStream output() throws IOException;

    /** How long a read may wait; 0 is for ever. */
    void setReadTimeout(int milliseconds) throws IOException;
}
