package sqlrelay.daemons.listener;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ProxyHeaderDeadlineTest {
    @Test
    void aHeaderThatNeverEndsIsGivenUpAfterFiveSeconds() {
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.freezeTime();
        ProxyHeader.expect(channel, () -> fail("it was served"));
        channel.writeInbound(Unpooled.copiedBuffer("PROXY TCP4 127.0.0.7", US_ASCII));

        assertThat(isOpenAfter(channel, 4)).isTrue();
        assertThat(isOpenAfter(channel, 1)).isFalse();
    }

    private static boolean isOpenAfter(EmbeddedChannel channel, int seconds) {
        channel.advanceTimeBy(seconds, TimeUnit.SECONDS);
        channel.runPendingTasks();
        return channel.isOpen();
    }
}
