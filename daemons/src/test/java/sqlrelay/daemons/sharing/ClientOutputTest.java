package sqlrelay.daemons.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;

class ClientOutputTest {
    @Test
    void answersForAClientThatHasGoneTakeNoPooledMemoryAndDoNotPileUp() {
        ClientOutput output = new ClientOutput(null);
        output.close();
        output.append(Unpooled.wrappedBuffer(new byte[1000]));
        assertThat(output.pendingBytes()).isZero();
        assertThat(output.out().isDirect()).isFalse();
    }
}
