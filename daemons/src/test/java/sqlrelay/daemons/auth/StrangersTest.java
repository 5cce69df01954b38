package sqlrelay.daemons.auth;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.DefaultChannelId;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StrangersTest {
    @Test
    void onlyTheOldestThatHasNotLoggedInMakesRoom() {
        List<EmbeddedChannel> channels = Stream.generate(() -> new EmbeddedChannel(DefaultChannelId.newInstance()))
                .limit(5)
                .toList();
        Strangers strangers = new Strangers(2);
        strangers.add(channels.get(0));
        strangers.remove(channels.get(0));
        strangers.add(channels.get(1));
        strangers.add(channels.get(2));
        channels.get(2).close();
        strangers.add(channels.get(3));
        assertThat(channels.get(1).isOpen()).isTrue();

        strangers.add(channels.get(4));
        assertThat(channels).map(EmbeddedChannel::isOpen).containsExactly(true, false, false, true, true);
    }
}
