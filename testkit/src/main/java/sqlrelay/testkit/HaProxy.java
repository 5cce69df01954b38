package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Debian's HAProxy in TCP mode, giving connections to loopback ports in turn. */
public final class HaProxy implements AutoCloseable {
    private final Scratch scratch = new Scratch("haproxy", "TERM");
    private final int port = Ports.free();

    /** The options follow each server, such as {@code send-proxy-v2}. */
    public HaProxy(String serverOptions, int... serverPorts) {
        String servers = Arrays.stream(serverPorts)
                .mapToObj(server -> "  server s%d 127.0.0.1:%<d %s\n".formatted(server, serverOptions))
                .collect(Collectors.joining());
        Path config = scratch.write("haproxy.cfg", """
                global
                  maxconn 400
                listen relays
                  mode tcp
                  bind 127.0.0.1:%d
                  balance roundrobin
                  option redispatch 1
                  timeout connect 5s
                  timeout client 1h
                  timeout server 1h
                %s""".formatted(port, servers));
        scratch.start(
                List.of(Command.require("haproxy", "/usr/sbin"), "-db", "-f", config),
                Map.of(),
                () -> Ports.isListening(port));
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        scratch.close();
    }
}
