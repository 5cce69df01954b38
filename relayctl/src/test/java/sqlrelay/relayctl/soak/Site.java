package sqlrelay.relayctl.soak;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.TestDatabase;

/** One instance that clients use, through every protocol, and the databases behind it. */
final class Site {
    static final String USER = "app";
    static final String PASSWORD = "app-secret";
    static final String REFUSAL = "nothing is deleted here";

    enum Shape {
        PLAIN,
        /** A primary and its standby, with the cache on. */
        STANDBY,
        COPIES,
        SHARDS
    }

    private final String id;
    private final Dialect dialect;
    private final Shape shape;
    private final List<TestDatabase> databases;
    private final Map<String, Integer> ports = new HashMap<>();
    private final Ledger ledger = new Ledger();
    private Door secured = Door.HTTP;

    Site(String id, Dialect dialect, Shape shape, TestDatabase... databases) {
        this.id = id;
        this.dialect = dialect;
        this.shape = shape;
        this.databases = List.of(databases);
    }

    String id() {
        return id;
    }

    Dialect dialect() {
        return dialect;
    }

    Ledger ledger() {
        return ledger;
    }

    int port(Door door) {
        return ports.computeIfAbsent(door.protocol, protocol -> Ports.free());
    }

    /** Chooses the one listener that demands TLS. */
    void secure(long turn) {
        secured = Door.ONE_FOR_EACH_LISTENER.get(Math.floorMod(turn, Door.ONE_FOR_EACH_LISTENER.size()));
    }

    boolean usesTls(Door door) {
        return door.protocol.equals(secured.protocol);
    }

    boolean hasFirewall() {
        return shape != Shape.PLAIN;
    }

    boolean spansServers() {
        return shape == Shape.COPIES || shape == Shape.SHARDS;
    }

    List<String> audit() {
        return ledger.audit(
                shape == Shape.SHARDS
                        ? List.of(databases)
                        : databases.stream().map(List::of).toList());
    }

    /** @param edition 0 at the start and the end; others differ in the sizes of pools and caches, and in the rules */
    String xml(Path folder, Path state, int edition) throws IOException {
        Path endpoints = Files.writeString(folder.resolve(id + ".endpoints"), HttpLine.endpoints(dialect));
        StringBuilder front = new StringBuilder("<listeners>");
        for (Door door : Door.ONE_FOR_EACH_LISTENER) {
            String more = door == Door.HTTP ? "endpoints='" + endpoints + "' " : "";
            more += usesTls(door) ? Tls.listenerAttributes() : "";
            front.append("<listener protocol='%s' port='%d' %s/>".formatted(door.protocol, port(door), more));
        }
        // The limit on time lies beyond the longest wait, or it would end an endless one unnoticed.
        String learns = hasFirewall() ? "allowlist='learn' maxclients='100' maxstatementtime='60'" : "";
        front.append("</listeners><users><user user='%s' password='%s' %s/></users>".formatted(USER, PASSWORD, learns));
        String attributes = "";
        if (hasFirewall()) {
            attributes = "allowlistfile='" + state.resolve(id + ".allowed") + "'";
            front.append("<filters><filter module='regex' pattern='^(delete|never%d) ' error='%s'/></filters>"
                    .formatted(edition, REFUSAL));
        }
        return switch (shape) {
            case PLAIN -> pool(id, databases, edition, attributes, front.toString());
            case STANDBY -> pool(id, databases, edition, attributes, front + cache(edition));
            case COPIES -> pool(id, databases, edition, attributes + " replication='statement'", front.toString());
            case SHARDS -> shards(edition, attributes, front.toString());
        };
    }

    private static String cache(int edition) {
        return "<cache size='%dMB'><rule tables='note,account' ttl='600'/></cache>".formatted(4 + edition);
    }

    private String shards(int edition, String attributes, String front) {
        StringBuilder names = new StringBuilder();
        StringBuilder members = new StringBuilder();
        for (int shard = 0; shard < databases.size(); shard++) {
            names.append("<shard instance='").append(id).append(shard).append("'/>");
            members.append(pool(id + shard, List.of(databases.get(shard)), edition, "", ""));
        }
        return """
                <instance id='%s' dbase='router' shardlocktimeout='2' listenertimeout='4' %s>%s
                <shards>%s<table name='account' key='id'/><table name='transfer' key='id'/>
                <table name='note' key='teller'/><table name='bulk' key='id'/></shards></instance>
                %s""".formatted(id, attributes, front, names, members);
    }

    private static String pool(String id, List<TestDatabase> servers, int edition, String attributes, String elements) {
        String connections = IntStream.range(0, servers.size())
                .mapToObj(at -> "<connection connectionid='db%d' string='%s'/>"
                        .formatted(at, servers.get(at).connectString()))
                .collect(joining());
        int size = servers.size() * (edition == 0 ? 4 : 2 + edition);
        return """
                <instance id='%s' dbase='%s' connections='%d' maxconnections='%d' ttl='1' listenertimeout='4' %s %s>
                %s<connections>%s</connections></instance>
                """.formatted(
                        id,
                        servers.get(0).dbase(),
                        servers.size(),
                        size,
                        servers.get(0).dbase().equals("sqlite") ? "" : "servertimeout='2'",
                        attributes,
                        elements,
                        connections);
    }
}
