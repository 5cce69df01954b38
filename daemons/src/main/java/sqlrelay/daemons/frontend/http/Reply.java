package sqlrelay.daemons.frontend.http;

import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import sqlrelay.daemons.endpoints.format.Page;

/**
 * An answer, before the connection frames it.
 *
 * @param isCut whether the statement was left running, because the rest of its rows would not be sent
 */
record Reply(int status, HttpHeaders headers, Page body, boolean isCut) {
    static final String TEXT = "text/plain; charset=utf-8";
    static final String JSON = "application/json";
    static final String LINK = "link";

    private static final HttpHeadersFactory HEADERS =
            DefaultHttpHeadersFactory.headersFactory().withNameValidation(false);

    static Reply empty(int status) {
        return new Reply(status, HEADERS.newHeaders(), new Page(), false);
    }

    static Reply of(int status, String contentType, Page body) {
        return new Reply(status, HEADERS.newHeaders(), body, false).with(HttpHeaderNames.CONTENT_TYPE, contentType);
    }

    static Reply text(int status, String line) {
        return of(status, TEXT, Page.of(line + "\n"));
    }

    Reply with(CharSequence header, CharSequence value) {
        headers.set(header, value);
        return this;
    }

    Reply cut() {
        return new Reply(status, headers, body, true);
    }

    boolean isSuccess() {
        return status < 300;
    }
}
