package sqlrelay.daemons.frontend.http;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.format.Page;
import sqlrelay.daemons.endpoints.format.Renderer;
import sqlrelay.daemons.endpoints.plan.Paging;
import sqlrelay.daemons.endpoints.plan.Presentation;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** Makes a reply of a statement's first result. A list that grows long is sent as it comes, if there is an outlet. */
final class PageSink implements ResultSink {
    /** The most that a reply which can't be streamed may hold in a list. */
    static final int HELD_BYTES = 16 << 20;

    /** Up to here a list has a length and an ETag, and an error can still change its status. */
    private static final int BUFFERED_BYTES = 1 << 20;

    private static final int PART_BYTES = 64 << 10;

    private final CompletableFuture<Reply> result = new CompletableFuture<>();
    private final Session session;
    private final Call call;
    private final Presentation presentation;
    private final @Nullable Paging paging;
    private final @Nullable Outlet outlet;
    private final Reply reply;
    private @Nullable Renderer renderer;
    private long rows;
    private boolean isComplete;
    private boolean isStreaming;

    /** Without paging the result is a single row. */
    PageSink(Session session, Call call, Presentation presentation, @Nullable Paging paging, @Nullable Outlet outlet) {
        this.session = session;
        this.call = call;
        this.presentation = presentation;
        this.paging = paging;
        this.outlet = outlet;
        this.reply = Reply.of(200, call.endpoint().output().contentType(), new Page());
    }

    /** 404 for a result without rows, and 204 for no result. After a failure the statement may still be running. */
    CompletableFuture<Reply> run(Request request) {
        session.execute(request, this);
        return result;
    }

    static @Nullable String tagOf(Endpoint endpoint, Reply reply) {
        return endpoint.output().hasEtags() ? Conditions.tagOf(reply.body()) : null;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return false;
    }

    @Override
    public void onColumns(List<Column> columns) {
        try {
            renderer = renderer != null ? renderer : presentation.renderer(columns, paging != null);
        } catch (RuntimeException unshowable) {
            result.completeExceptionally(unshowable);
        }
    }

    @Override
    public boolean onRow(Row row) {
        if (renderer == null || isComplete || result.isDone()) {
            return !result.isDone();
        }
        if (paging == null && rows > 0) {
            return fail(
                    new RelayError(ErrorKind.CONFIGURATION, "the statement gave several rows where one was expected"));
        }
        if (paging != null && rows == paging.limit()) {
            linkNextPage(paging);
            return true;
        }
        renderer.writeRow(presentation.adjust(row), rows++ == 0, reply.body());
        if (paging == null
                || reply.body().size() < (isStreaming ? PART_BYTES : outlet == null ? HELD_BYTES : BUFFERED_BYTES)) {
            return true;
        }
        return outlet == null ? fail(tooMuch()) : stream(outlet, paging);
    }

    @Override
    public void onComplete(Completion completion) {
        isComplete = renderer != null;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure != null) {
            result.completeExceptionally(failure);
        } else if (renderer == null || rows == 0) {
            result.complete(renderer == null ? Reply.empty(204) : Failures.replyTo(Refusal.noData()));
        } else if (!result.isDone()) {
            renderer.writeEnd(reply.body());
            complete(isStreaming || !call.isRead() ? null : tagOf(call.endpoint(), reply), false);
        }
    }

    static Refusal tooMuch() {
        return new Refusal(
                413,
                "The results are over %d MB, too much to hold until a transaction ends; read them with GET."
                        .formatted(HELD_BYTES >> 20));
    }

    private boolean stream(Outlet to, Paging pages) {
        if (!isStreaming) {
            // Whether more follows is not known yet, and the headers can't wait.
            linkNextPage(pages);
            if (!to.wantsBody() || !call.conditions().areMetBy(null)) {
                complete(null, true);
                return false;
            }
            isStreaming = true;
        }
        return to.sendPart(reply, session::resume);
    }

    private void complete(@Nullable String tag, boolean isCut) {
        try {
            Reply answer = call.isRead() ? call.conditions().apply(reply, tag) : reply;
            result.complete(isCut ? answer.cut() : answer);
        } catch (Refusal unmet) {
            fail(unmet);
        }
    }

    private void linkNextPage(Paging pages) {
        if (pages.isLimited() && !isStreaming) {
            String next = call.url().withOffset(pages.offset() + pages.limit());
            reply.with(Reply.LINK, "<" + next + ">; rel=\"next\"");
        }
    }

    private boolean fail(RuntimeException reason) {
        result.completeExceptionally(reason);
        return false;
    }
}
