package sqlrelay.daemons.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.daemons.sharing.connect.Dialer;

/** Runs the operator's command once for each loss of the primary, and again if it fails. Confined to one loop. */
final class FailoverCommand {
    private static final Logger LOG = LoggerFactory.getLogger(FailoverCommand.class);
    private static final long LIMIT_SECONDS = 120;
    private static final long LEAST_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_LOGGED_BYTES = 2000;

    private final Executor loop;

    /** A relay that merely starts before its database must not have that replaced. */
    private @Nullable Member seenAlive;

    private long dueNanos;
    private boolean lost;
    private boolean running;

    FailoverCommand(Executor loop) {
        this.loop = loop;
    }

    void review(@Nullable Member primary, Supplier<@Nullable Member> candidates, InstanceConfig config, long now) {
        if (primary == null || !primary.isLost()) {
            seenAlive = primary != null && primary.report() != null ? primary : null;
            lost = false;
            return;
        }
        long delay = config.get(ReplicaSettings.FAILOVER_DELAY).toNanos();
        if (!lost) {
            lost = true;
            dueNanos = now + delay;
        }
        String command = config.get(ReplicaSettings.FAILOVER_COMMAND);
        Member candidate =
                command.isBlank() || running || seenAlive != primary || now - dueNanos < 0 ? null : candidates.get();
        if (candidate == null) {
            return;
        }
        Map<String, String> variables = new HashMap<>(Map.of("SQLRELAY_INSTANCE", config.id()));
        describe("SQLRELAY_LOST", primary, variables);
        describe("SQLRELAY_CANDIDATE", candidate, variables);
        LOG.warn("{}: running failovercommand, with server {} as the candidate", config.id(), candidate.server.id());
        running = true;
        CompletableFuture.supplyAsync(() -> run(config.id(), command, variables), Dialer.BLOCKING)
                .thenAcceptAsync(
                        succeeded -> {
                            running = false;
                            dueNanos = System.nanoTime() + Math.max(delay, LEAST_RETRY_NANOS);
                            if (succeeded && lost && seenAlive == primary) {
                                seenAlive = null;
                            }
                        },
                        loop);
    }

    private static void describe(String prefix, Member member, Map<String, String> variables) {
        variables.put(prefix + "_SERVER", member.server.id());
        variables.put(prefix + "_HOST", member.endpoint.host());
        variables.put(prefix + "_PORT", Integer.toString(member.endpoint.port()));
    }

    private static boolean run(String instance, String command, Map<String, String> variables) {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        builder.environment().putAll(variables);
        try {
            Process process = builder.start();
            CompletableFuture<String> output = CompletableFuture.supplyAsync(() -> start(process), Dialer.BLOCKING);
            if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                LOG.error("{}: failovercommand was stopped after {} s", instance, LIMIT_SECONDS);
                return false;
            }
            String said = output.completeOnTimeout("", 1, TimeUnit.SECONDS).join();
            LOG.warn("{}: failovercommand ended with status {}: {}", instance, process.exitValue(), said);
            return process.exitValue() == 0;
        } catch (IOException | InterruptedException e) {
            LOG.error("{}: can't run failovercommand: {}", instance, e.toString());
            return false;
        }
    }

    /** The start of its output. The rest is read too, so that it never blocks. */
    private static String start(Process process) {
        try (InputStream output = process.getInputStream()) {
            byte[] start = output.readNBytes(MOST_LOGGED_BYTES);
            output.transferTo(OutputStream.nullOutputStream());
            return new String(start, UTF_8).strip();
        } catch (IOException closed) {
            return "";
        }
    }
}
